// Launching kernels on the PEs of a symmetric heap. Only for device code (.cu).
#pragma once

#include <crosswave/launch.hpp>
#include <crosswave/symmetric_heap.hpp>

namespace crosswave {

template <class Kernel>
std::uint64_t blocks_per_pe(symmetric_heap& heap, unsigned block_threads) {
  return heap.blocks_per_pe(detail::handle_of<Kernel>(), block_threads);
}

// Queues Kernel{team, members...} for each of this process's PEs. Before the first is queued, it
// refuses a shape with which they could not all be resident.
template <class Kernel, class... Members>
void launch_on_pes(symmetric_heap& heap, launch_shape shape, const Members&... members) {
  heap.require_resident(detail::handle_of<Kernel>(), shape);
  for (symmetric_heap::own_pe& pe : heap.own()) {
    launch(pe.queue, shape, Kernel{pe.view, members...});
  }
}

}  // namespace crosswave

// Launching kernels. Only for files that are compiled as device code (.cu).
#pragma once

#include <crosswave/backend/thread.hpp>
#include <crosswave/native/entry.hpp>
#include <crosswave/stream.hpp>

#include <cstdint>
#include <source_location>
#include <type_traits>

namespace crosswave {

namespace detail {
enum class residency : std::uint8_t { any, all_blocks };

void launch(stream& queue, backend::kernel_handle kernel, launch_shape shape, const void* functor,
            residency needed, const std::source_location& where);

template <class Kernel>
backend::kernel_handle handle_of() {
  static_assert(std::is_trivially_copyable_v<Kernel>, "a kernel is copied to the device as bytes");
  return native::handle_of<Kernel>();
}
}  // namespace detail

// A one-dimensional shape with at least `threads` threads, and at least one block.
constexpr launch_shape shape_covering(std::uint64_t threads, std::uint32_t block_threads = 256) {
  const std::uint64_t blocks = threads == 0 ? 1 : (threads - 1) / block_threads + 1;
  constexpr std::uint64_t beyond_every_device = 0xffffffff;
  return {.grid = {static_cast<std::uint32_t>(blocks < beyond_every_device ? blocks
                                                                           : beyond_every_device)},
          .block = {block_threads}};
}

// Queues the kernel. Throws failure::misuse, naming the limit, for a shape that the device forbids.
template <class Kernel>
void launch(stream& queue, launch_shape shape, const Kernel& kernel,
            std::source_location where = std::source_location::current()) {
  detail::launch(queue, detail::handle_of<Kernel>(), shape, &kernel, detail::residency::any, where);
}

// For kernels whose blocks wait for each other: also refuses more blocks than fit at once.
template <class Kernel>
void launch_resident(stream& queue, launch_shape shape, const Kernel& kernel,
                     std::source_location where = std::source_location::current()) {
  detail::launch(queue, detail::handle_of<Kernel>(), shape, &kernel, detail::residency::all_blocks,
                 where);
}

// Launches on a stream of its own and waits.
template <class Kernel>
void run_kernel(const device& gpu, launch_shape shape, const Kernel& kernel,
                std::source_location where = std::source_location::current()) {
  stream queue{gpu, where};
  launch(queue, shape, kernel, where);
  queue.finish(default_timeout, where);
}

// Call it before anything spins: a first launch loads code, which waits for running kernels.
template <class... Kernels>
void preload(const device& gpu) {
  (backend::preload(gpu.ordinal(), detail::handle_of<Kernels>()), ...);
}

// How many blocks fit on the otherwise idle device at once.
template <class Kernel>
std::uint64_t resident_blocks(const device& gpu, unsigned block_threads) {
  return backend::resident_blocks(gpu.ordinal(), detail::handle_of<Kernel>(), block_threads);
}

}  // namespace crosswave

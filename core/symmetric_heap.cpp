#include <crosswave/sizes.hpp>
#include <crosswave/start_gate.hpp>
#include <crosswave/symmetric_heap.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>

namespace crosswave {
namespace {

// The first PE's device, once the list has been found fit.
const device& first_of_checked(std::span<const device> gpus, std::uint64_t bytes) {
  if (gpus.empty() || gpus.size() > most_pes) {
    throw error{failure::bad_input, fmt::format("collectives run on 1 to {} PEs, but there are {}",
                                                most_pes, gpus.size())};
  }
  if (bytes > largest_size) {
    throw error{failure::out_of_memory, fmt::format("a heap of {} bytes is larger than {}", bytes,
                                                    size_text(largest_size))};
  }
  if (const auto reason = why_not_peers(gpus)) {
    throw error{failure::misuse, *reason};
  }
  return gpus.front();
}

}  // namespace

std::uint64_t page_rounded(std::uint64_t bytes) {
  return round_up(bytes, static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE)));
}

std::optional<std::string> why_not_peers(std::span<const device> gpus) {
  for (const device& from : gpus) {
    for (const device& to : gpus) {
      if (!link_between(from, to).access) {
        return fmt::format("{} cannot map the memory of {}", from.id(), to.id());
      }
    }
    if (!from.attributes().coherent_device_memory) {
      return fmt::format("{} has no memory that stays coherent while kernels run", from.id());
    }
  }
  return std::nullopt;
}

symmetric_heap::symmetric_heap(std::span<const device> gpus, std::uint64_t bytes, seconds patience)
    : patience_{patience},
      absent_{first_of_checked(gpus, bytes), gpus.size(), memory::pinned},
      reserved_{page_rounded(heap_header_bytes)} {
  const std::uint64_t heap_bytes = reserved_ + page_rounded(bytes);
  team everyone{.size = static_cast<unsigned>(gpus.size()), .absent = absent_.data()};
  for (const device& gpu : gpus) {
    for (const device& peer : gpus) {
      enable_peer(gpu, peer);
    }
    own_pe& pe = own_.emplace_back(
        own_pe{allocation{gpu, heap_bytes, memory::device_coherent}, stream{gpu}, {}});
    pe.queue.fill(pe.memory.data(), std::byte{0}, heap_bytes);
    everyone.heaps.at(own_.size() - 1) = pe.memory.data();
  }
  for (own_pe& pe : own_) {
    everyone.patience = pe.queue.gpu().spin_limit_of(patience);
    pe.view = everyone;
    ++everyone.me;
  }
  finish();
  require_side_by_side(gpus);
}

// Streams promise no concurrency: a runtime maps them onto a few hardware queues, and a debugger
// runs one kernel at a time. So hold each PE's stream in turn, and see that the next still moves.
void symmetric_heap::require_side_by_side(std::span<const device> gpus) {
  if (launches_block(gpus.front())) {
    throw error{failure::misuse, "the PEs cannot run side by side, because every launch blocks"};
  }
  start_gate gate{gpus};
  for (own_pe& pe : own_) {
    event moved{pe.queue.gpu()};
    pe.queue.record(moved);
    if (!backend::poll_until([&] { return moved.has_happened(); }, seconds{2})) {
      gate.open();
      finish();
      throw error{failure::misuse,
                  fmt::format("PE {} cannot run beside the PEs before it: they share a hardware "
                              "queue of its GPU. Put fewer PEs on one GPU",
                              pe.view.me)};
    }
    // It is the second kernel, waiting for the first, that blocks a shared queue.
    gate.hold(pe.queue);
    gate.hold(pe.queue);
  }
  gate.open();
  finish();
}

std::uint64_t symmetric_heap::reserve_bytes(std::uint64_t count, std::uint64_t element_bytes) {
  const std::uint64_t left = own_.front().memory.size() - reserved_;
  if (count > left / element_bytes) {
    throw error{failure::out_of_memory,
                fmt::format("the symmetric heap has {} bytes left, too few for {} elements of {}",
                            left, count, element_bytes)};
  }
  return std::exchange(reserved_, reserved_ + page_rounded(count * element_bytes));
}

std::uint64_t symmetric_heap::blocks_per_pe(backend::kernel_handle kernel, unsigned block_threads) {
  const std::pair key{kernel.entry, block_threads};
  if (!known_blocks_per_pe_.contains(key)) {
    std::map<int, std::uint64_t> pes_by_gpu;
    for (const own_pe& pe : own_) {
      ++pes_by_gpu[pe.queue.gpu().ordinal()];
    }
    std::uint64_t least = ~std::uint64_t{0};
    for (const auto& [ordinal, pes] : pes_by_gpu) {
      backend::preload(ordinal, kernel);
      least = std::min(least, backend::resident_blocks(ordinal, kernel, block_threads) / pes);
    }
    known_blocks_per_pe_[key] = least;
  }
  return known_blocks_per_pe_[key];
}

void symmetric_heap::require_resident(backend::kernel_handle kernel, launch_shape shape) {
  for (const own_pe& pe : own_) {
    if (const auto limit = pe.queue.gpu().forbids(shape)) {
      throw error{failure::misuse, "launch", pe.queue.gpu().ordinal(), *limit};
    }
  }
  const std::uint64_t fitting = blocks_per_pe(kernel, static_cast<unsigned>(shape.block.volume()));
  if (shape.grid.volume() > fitting) {
    throw error{failure::misuse,
                fmt::format("{} PEs cannot all be resident: each needs {} blocks of {} threads, "
                            "but {} fit",
                            pe_count(), shape.grid.volume(), shape.block.volume(), fitting)};
  }
}

void symmetric_heap::finish() {
  const auto is_idle = [](const own_pe& pe) { return pe.queue.is_idle(); };
  // Longer than the kernels wait, so that they get to say for whom.
  backend::poll_until([&] { return std::ranges::all_of(own_, is_idle); },
                      1.5 * patience_ + seconds{1});
  std::vector<std::string> complaints;
  for (unsigned pe = 0; pe < absent_.size(); ++pe) {
    if (absent_.on_host()[pe] != 0) {
      complaints.push_back(
          fmt::format("PE {} did not arrive within {:g} s", pe, patience_.count()));
    }
  }
  for (const own_pe& pe : own_) {
    if (!is_idle(pe)) {
      complaints.push_back(fmt::format("PE {} ({}) did not finish: {}", pe.view.me,
                                       pe.queue.gpu().id(), backend::abandon(pe.queue.handle())));
    }
  }
  if (!complaints.empty()) {
    throw error{failure::timed_out, fmt::format("{}", fmt::join(complaints, "; "))};
  }
}

}  // namespace crosswave

#pragma once

#include <crosswave/backend/team.hpp>
#include <crosswave/buffer.hpp>
#include <crosswave/stream.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace crosswave {

// Up to a whole number of the operating system's pages.
std::uint64_t page_rounded(std::uint64_t bytes);

// Why these devices cannot be the PEs of one heap; nothing if each can map every other's memory.
std::optional<std::string> why_not_peers(std::span<const device> gpus);

// A heap of one size on every PE, with a stream for each. Every byte starts at zero.
class symmetric_heap {
 public:
  // A PE that this process drives.
  struct own_pe {
    allocation memory;
    stream queue;
    team view;
  };

  // PE n is gpus[n]; a GPU may appear more than once. `bytes` is what reserve() can hand out, and
  // `patience` how long a PE waits for another. Throws failure::bad_input for more than most_pes,
  // and failure::misuse for PEs that are not peers or cannot run side by side.
  symmetric_heap(std::span<const device> gpus, std::uint64_t bytes, seconds patience = seconds{10});

  [[nodiscard]] unsigned pe_count() const { return own_.front().view.size; }
  [[nodiscard]] std::span<own_pe> own() { return own_; }

  // Takes whole pages, for as long as the heap lives.
  template <class T>
  symmetric<T> reserve(std::uint64_t count) {
    return {reserve_bytes(count, sizeof(T))};
  }

  // How many blocks each PE can have while those of all PEs are resident. Also preloads the kernel.
  std::uint64_t blocks_per_pe(backend::kernel_handle kernel, unsigned block_threads);

  // Throws failure::misuse, naming the limit, unless all PEs can run this shape at once.
  void require_resident(backend::kernel_handle kernel, launch_shape shape);

  // Waits for this process's streams. Throws failure::timed_out, naming the PEs that were waited
  // for in vain. The heap is of no further use then.
  void finish();

 private:
  std::uint64_t reserve_bytes(std::uint64_t count, std::uint64_t element_bytes);
  void require_side_by_side(std::span<const device> gpus);

  seconds patience_;
  buffer<std::uint32_t> absent_;
  std::vector<own_pe> own_;
  std::uint64_t reserved_;
  std::map<std::pair<const void*, unsigned>, std::uint64_t> known_blocks_per_pe_;
};

}  // namespace crosswave

#pragma once

#include <crosswave/pattern.hpp>

#include <cstddef>
#include <cstdint>

namespace crosswave {

// Equal copies, each in a slot of its own, so that none hides another and no cache serves them.
// Addresses and the stride are multiples of 16; the size need not be.
struct copy_job {
  std::byte* destination = nullptr;
  const std::byte* source = nullptr;
  std::uint64_t bytes = 0;   // of one copy
  std::uint64_t stride = 0;  // from one slot to the next, on both sides
  std::uint32_t slots = 1;
  pattern data{};  // what the source holds, from the start of its first slot

  [[nodiscard]] constexpr std::uint64_t packets() const { return bytes / sizeof(packet); }
};

}  // namespace crosswave

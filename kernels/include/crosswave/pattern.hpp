// Test data in which every word depends on its position and on a key, and never repeats.
#pragma once

#include <crosswave/backend/random.hpp>

#include <cstdint>

namespace crosswave {

inline constexpr std::uint64_t word_bytes = sizeof(std::uint64_t);

// The widest access that one thread makes.
struct alignas(16) packet {
  std::uint64_t low;
  std::uint64_t high;
};

// Cheap enough to compute at the speed of any memory. Bytes lie in little-endian order.
struct pattern {
  std::uint64_t key = 0;

  [[nodiscard]] constexpr std::uint64_t word(std::uint64_t index) const {
    const std::uint64_t spread = key + index * golden_step;
    return spread ^ (spread >> 29U);
  }

  [[nodiscard]] constexpr packet packet_at(std::uint64_t index) const {
    return {word(2 * index), word(2 * index + 1)};
  }

  [[nodiscard]] constexpr std::uint8_t byte(std::uint64_t offset) const {
    return static_cast<std::uint8_t>(word(offset / word_bytes) >> (8 * (offset % word_bytes)));
  }

  // The same data from `offset` on, which is a multiple of 8.
  [[nodiscard]] constexpr pattern from(std::uint64_t offset) const {
    return {key + offset / word_bytes * golden_step};
  }
};

}  // namespace crosswave

// Seeded numbers that come out the same with every compiler and standard library, and on devices.
#pragma once

#include <cstdint>

namespace crosswave {

// The 64-bit golden ratio: its multiples are spread evenly and never repeat.
inline constexpr std::uint64_t golden_step = 0x9e3779b97f4a7c15;

// A bijection in which every input bit affects every output bit (SplitMix64's finalizer).
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31U);
}

class random_bits {
 public:
  constexpr explicit random_bits(std::uint64_t seed) : state_{scramble(seed)} {}

  constexpr std::uint64_t operator()() { return scramble(state_ += golden_step); }

  // From 0 to bound - 1, for a bound from 1 to 2^32.
  constexpr std::uint64_t below(std::uint64_t bound) { return (((*this)() >> 32U) * bound) >> 32U; }

 private:
  std::uint64_t state_;
};

}  // namespace crosswave

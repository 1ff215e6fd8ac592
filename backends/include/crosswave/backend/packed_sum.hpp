// Adding pairs of 16-bit floats where the vendor has no intrinsic. Test oracles must not use it.
#pragma once

#include <crosswave/backend/atomic_types.hpp>

#include <cstdint>

namespace crosswave {
namespace detail {

// Rounds to nearest, and ties to even.
constexpr std::uint32_t shift_rounding(std::uint32_t bits, unsigned places) {
  return (bits + (1U << (places - 1)) - 1 + (bits >> places & 1U)) >> places;
}

constexpr float as_float(std::uint32_t bits) { return __builtin_bit_cast(float, bits); }

// A float has enough digits that rounding its sum once more gives the exactly rounded result.
constexpr std::uint32_t add_bfloat16(std::uint32_t left, std::uint32_t right) {
  const auto sum =
      __builtin_bit_cast(std::uint32_t, as_float(left << 16U) + as_float(right << 16U));
  return (sum & 0x7fffffffU) > 0x7f800000U ? 0x7fffU : shift_rounding(sum, 16);
}

// The half's value times 2^-112, which puts its subnormals on a float's subnormals.
constexpr float scaled_half(std::uint32_t bits) {
  const std::uint32_t unbounded = (bits & 0x7c00U) == 0x7c00U ? 0x7f800000U : 0;
  return as_float((bits & 0x8000U) << 16U | unbounded | (bits & 0x7fffU) << 13U);
}

constexpr std::uint32_t add_half(std::uint32_t left, std::uint32_t right) {
  const auto sum = __builtin_bit_cast(std::uint32_t, scaled_half(left) + scaled_half(right));
  const std::uint32_t magnitude = sum & 0x7fffffffU;
  if (magnitude > 0x7f800000U) {
    return 0x7fffU;
  }
  const std::uint32_t rounded = shift_rounding(magnitude, 13);
  return (sum >> 16U & 0x8000U) | (rounded < 0x7c00U ? rounded : 0x7c00U);
}

}  // namespace detail

template <class Pair>
constexpr std::uint32_t packed_sum(std::uint32_t left, std::uint32_t right) {
  const auto add = [](std::uint32_t one, std::uint32_t other) {
    return std::is_same_v<Pair, half_pair> ? detail::add_half(one, other)
                                           : detail::add_bfloat16(one, other);
  };
  return add(left & 0xffffU, right & 0xffffU) | add(left >> 16U, right >> 16U) << 16U;
}

}  // namespace crosswave

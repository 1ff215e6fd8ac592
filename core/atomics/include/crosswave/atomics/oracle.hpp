// What an operation must leave in its cell, computed on bits and apart from the code under test.
#pragma once

#include <crosswave/backend/atomic_support.hpp>

#include <cstdint>

namespace crosswave::atomics {

// One number in a cell: the whole of it, or half of a packed pair.
struct number_format {
  unsigned bits = 0;
  unsigned fraction_bits = 0;  // 0 for integers
  bool is_signed = true;

  [[nodiscard]] constexpr std::uint64_t sign() const { return std::uint64_t{1} << (bits - 1); }
  [[nodiscard]] constexpr std::uint64_t all() const { return sign() | (sign() - 1); }

  // For floating point.
  [[nodiscard]] constexpr std::uint64_t least_normal() const {
    return std::uint64_t{1} << fraction_bits;
  }
  [[nodiscard]] constexpr std::uint64_t infinity() const { return sign() - least_normal(); }
  [[nodiscard]] constexpr std::uint64_t one() const { return sign() / 2 - least_normal(); }
  [[nodiscard]] constexpr std::uint64_t quiet_nan() const {
    return infinity() | least_normal() / 2;
  }
  [[nodiscard]] constexpr std::uint64_t magnitude(std::uint64_t value) const {
    return value & (sign() - 1);
  }
  [[nodiscard]] constexpr bool is_nan(std::uint64_t value) const {
    return magnitude(value) > infinity();
  }
  [[nodiscard]] constexpr std::uint64_t flushed(std::uint64_t value) const {
    return magnitude(value) < least_normal() ? value & sign() : value;
  }
};

constexpr number_format format_of(value_type type) {
  switch (type) {
    case value_type::float32:
      return {32, 23};
    case value_type::float64:
      return {64, 52};
    case value_type::half_pair:
      return {16, 10};
    case value_type::bfloat16_pair:
      return {16, 7};
    default:
      return {8 * bytes_of(type), 0, type == value_type::int32 || type == value_type::int64};
  }
}

// For an operation that is_fetching().
std::uint64_t required_result(atomic_op op, number_format format, float_rules rules,
                              std::uint64_t old, std::uint64_t operand);

}  // namespace crosswave::atomics

// The element types of collectives, and the operations that reduce them. Host code may include it.
#pragma once

#include <cstdint>
#include <type_traits>

namespace crosswave::collectives {

// IEEE binary16.
struct float16 {
  std::uint16_t bits;
};

// The upper half of a float.
struct bfloat16 {
  std::uint16_t bits;
};

// For maxloc: the greatest value wins, and among equal values the lowest location.
struct alignas(16) located_value {
  double value;
  double location;
};

enum class element : std::uint8_t { i32, u32, i64, u64, f32, f64, f16, bf16, located };

enum class reduce_op : std::uint8_t { sum, prod, bit_and, bit_or, bit_xor, min, max, maxloc };

template <class T>
constexpr element element_of() {
  if constexpr (std::is_integral_v<T> && sizeof(T) == 4) {
    return std::is_signed_v<T> ? element::i32 : element::u32;
  } else if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
    return std::is_signed_v<T> ? element::i64 : element::u64;
  } else if constexpr (std::is_same_v<T, float>) {
    return element::f32;
  } else if constexpr (std::is_same_v<T, double>) {
    return element::f64;
  } else if constexpr (std::is_same_v<T, float16>) {
    return element::f16;
  } else if constexpr (std::is_same_v<T, bfloat16>) {
    return element::bf16;
  } else {
    static_assert(std::is_same_v<T, located_value>, "collectives do not carry this type");
    return element::located;
  }
}

constexpr unsigned size_of(element type) {
  switch (type) {
    case element::f16:
    case element::bf16:
      return 2;
    case element::i32:
    case element::u32:
    case element::f32:
      return 4;
    case element::located:
      return sizeof(located_value);
    default:
      return 8;
  }
}

constexpr bool is_integer(element type) { return type <= element::u64; }

constexpr bool is_bitwise(reduce_op op) {
  return op == reduce_op::bit_and || op == reduce_op::bit_or || op == reduce_op::bit_xor;
}

constexpr bool is_defined(reduce_op op, element type) {
  return is_bitwise(op) ? is_integer(type)
                        : (op == reduce_op::maxloc) == (type == element::located);
}

}  // namespace crosswave::collectives

// Reducing packs. Type and operation are run-time values, chosen once for each batch, so one kernel
// serves them all; where they are constants, the compiler drops the other cases.
#pragma once

#include <crosswave/collectives/elements.hpp>
#include <crosswave/collectives/packs.hpp>

#include <cstdint>
#include <type_traits>

namespace crosswave::collectives {

// The 16-bit types are computed as floats.
template <class T>
CROSSWAVE_DEVICE T widened(T value) {
  return value;
}

CROSSWAVE_DEVICE float widened(bfloat16 value) {
  return same_bytes_as<float>(std::uint32_t{value.bits} << 16U);
}

CROSSWAVE_DEVICE float widened(float16 value) {
  // The sign stays in front, and the other fields move under a float's. The product then corrects
  // the exponent's bias, for subnormals too.
  const std::uint32_t bits = value.bits;
  const std::uint32_t moved = (bits & 0x8000U) << 16U | (bits & 0x7fffU) << 13U;
  const bool finite = (bits & 0x7c00U) != 0x7c00U;
  return same_bytes_as<float>(finite ? moved : moved | 0x7f800000U) * 0x1p112F;
}

// `bits` without its lowest `dropped` ones, rounded to nearest and ties to even.
constexpr std::uint32_t rounded_off(std::uint32_t bits, unsigned dropped) {
  return (bits + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1U)) >> dropped;
}

template <class T, class Wide>
CROSSWAVE_DEVICE T narrowed(Wide value) {
  if constexpr (std::is_same_v<T, Wide>) {
    return value;
  } else {
    constexpr std::uint16_t not_a_number = 0x7fff;
    const auto bits = same_bytes_as<std::uint32_t>(value);
    const std::uint32_t magnitude = bits & 0x7fffffffU;
    std::uint32_t rest = 0;
    if constexpr (std::is_same_v<T, bfloat16>) {
      rest = rounded_off(magnitude, 16);
    } else {
      // Below the least normal number, adding 0.5 rounds to the subnormals' spacing of 2^-24.
      const auto size = same_bytes_as<float>(magnitude);
      const std::uint32_t subnormal = same_bytes_as<std::uint32_t>(size + 0.5F) & 0x7ffU;
      const std::uint32_t normal = rounded_off(magnitude - (112U << 23U), 13);
      constexpr std::uint32_t infinity = 0x7c00;
      const std::uint32_t capped = normal < infinity ? normal : infinity;
      rest = size < 0x1p-14F ? subnormal : capped;
    }
    return {magnitude > 0x7f800000U ? not_a_number
                                    : static_cast<std::uint16_t>((bits >> 16U & 0x8000U) | rest)};
  }
}

// Integers wrap.
template <reduce_op Op, class T>
constexpr T combined(T left, T right) {
  if constexpr (Op <= reduce_op::prod && std::is_integral_v<T> && std::is_signed_v<T>) {
    using bits = std::make_unsigned_t<T>;
    return static_cast<T>(combined<Op>(static_cast<bits>(left), static_cast<bits>(right)));
  } else if constexpr (Op == reduce_op::sum) {
    return left + right;
  } else if constexpr (Op == reduce_op::prod) {
    return left * right;
  } else if constexpr (Op == reduce_op::bit_and) {
    return left & right;
  } else if constexpr (Op == reduce_op::bit_or) {
    return left | right;
  } else if constexpr (Op == reduce_op::bit_xor) {
    return left ^ right;
  } else if constexpr (Op == reduce_op::min) {
    return right < left ? right : left;
  } else if constexpr (Op == reduce_op::max) {
    return left < right ? right : left;
  } else {
    const bool tied = left.value == right.value;
    return (tied ? right.location < left.location : left.value < right.value) ? right : left;
  }
}

// A running total, and the first `count` packs of a batch that are to join it.
struct operands {
  pack total;
  batch more;
  unsigned count;
};

template <reduce_op Op, class T>
CROSSWAVE_DEVICE pack reduced_as(const operands& in) {
  auto totals = same_bytes_as<pack_of<T>>(in.total);
  for (unsigned i = 0; i < totals.size(); ++i) {
    auto total = widened(totals[i]);
    for (unsigned k = 0; k < batch_size; ++k) {
      const auto next = combined<Op>(total, widened(same_bytes_as<pack_of<T>>(in.more[k])[i]));
      total = k < in.count ? next : total;
    }
    totals[i] = narrowed<T>(total);
  }
  return same_bytes_as<pack>(totals);
}

template <reduce_op Op>
CROSSWAVE_DEVICE pack reduced_numbers(element type, const operands& in) {
  switch (type) {
    case element::i32:
      return reduced_as<Op, std::int32_t>(in);
    case element::u32:
      return reduced_as<Op, std::uint32_t>(in);
    case element::i64:
      return reduced_as<Op, std::int64_t>(in);
    case element::u64:
      return reduced_as<Op, std::uint64_t>(in);
    case element::f32:
      return reduced_as<Op, float>(in);
    case element::f64:
      return reduced_as<Op, double>(in);
    case element::f16:
      return reduced_as<Op, float16>(in);
    default:
      return reduced_as<Op, bfloat16>(in);
  }
}

// Needs is_defined(op, type).
CROSSWAVE_DEVICE pack reduced(reduce_op op, element type, const operands& in) {
  switch (op) {
    case reduce_op::sum:
      return reduced_numbers<reduce_op::sum>(type, in);
    case reduce_op::prod:
      return reduced_numbers<reduce_op::prod>(type, in);
    case reduce_op::min:
      return reduced_numbers<reduce_op::min>(type, in);
    case reduce_op::max:
      return reduced_numbers<reduce_op::max>(type, in);
    case reduce_op::bit_and:
      return reduced_as<reduce_op::bit_and, std::uint32_t>(in);
    case reduce_op::bit_or:
      return reduced_as<reduce_op::bit_or, std::uint32_t>(in);
    case reduce_op::bit_xor:
      return reduced_as<reduce_op::bit_xor, std::uint32_t>(in);
    default:
      return reduced_as<reduce_op::maxloc, located_value>(in);
  }
}

}  // namespace crosswave::collectives

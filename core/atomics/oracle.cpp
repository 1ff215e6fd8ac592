#include <crosswave/atomics/oracle.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace crosswave::atomics {
namespace {

// The power of two that the lowest bit of a subnormal stands for.
int least_exponent(number_format format) {
  return 1 - static_cast<int>((format.one() >> format.fraction_bits) + format.fraction_bits);
}

double value_of_small(number_format format, std::uint64_t bits) {
  const std::uint64_t magnitude = format.magnitude(bits);
  const std::uint64_t doublings = std::max<std::uint64_t>(magnitude >> format.fraction_bits, 1) - 1;
  const double size =
      magnitude == format.infinity()
          ? std::numeric_limits<double>::infinity()
          : std::ldexp(static_cast<double>(magnitude - (doublings << format.fraction_bits)),
                       least_exponent(format) + static_cast<int>(doublings));
  return magnitude == bits ? size : -size;
}

std::uint64_t nearest_small(number_format format, double value) {
  const std::uint64_t sign = std::signbit(value) ? format.sign() : 0;
  if (!std::isfinite(value)) {
    return std::isnan(value) ? format.quiet_nan() : sign | format.infinity();
  }
  if (value == 0) {
    return sign;
  }
  const int least = least_exponent(format);
  const int unit = std::max(std::ilogb(value) - static_cast<int>(format.fraction_bits), least);
  const auto units = static_cast<std::uint64_t>(std::nearbyint(std::ldexp(std::abs(value), -unit)));
  const std::uint64_t magnitude =
      (static_cast<std::uint64_t>(unit - least) << format.fraction_bits) + units;
  return sign | std::min(magnitude, format.infinity());
}

std::uint64_t float_sum(number_format format, std::uint64_t left, std::uint64_t right) {
  if (format.is_nan(left) || format.is_nan(right)) {
    return format.quiet_nan();
  }
  if (format.bits == 64) {
    return std::bit_cast<std::uint64_t>(std::bit_cast<double>(left) + std::bit_cast<double>(right));
  }
  if (format.bits == 32) {
    return std::bit_cast<std::uint32_t>(std::bit_cast<float>(static_cast<std::uint32_t>(left)) +
                                        std::bit_cast<float>(static_cast<std::uint32_t>(right)));
  }
  return nearest_small(format, value_of_small(format, left) + value_of_small(format, right));
}

// Rises with the number that `bits` stands for, with -0 just below +0.
std::uint64_t rank_of(number_format format, std::uint64_t bits) {
  if (format.fraction_bits > 0 && (bits & format.sign()) != 0) {
    return ~bits & format.all();
  }
  return format.is_signed ? bits ^ format.sign() : bits;
}

bool operand_wins(atomic_op op, number_format format, float_rules rules, std::uint64_t old,
                  std::uint64_t operand) {
  if (format.fraction_bits > 0) {
    if (format.is_nan(old) || format.is_nan(operand)) {
      return rules.replaces_nan && !format.is_nan(operand);
    }
    if (format.magnitude(old | operand) == 0 && !rules.orders_zeros) {
      return false;
    }
  }
  return (rank_of(format, operand) > rank_of(format, old)) == (op == atomic_op::max);
}

std::uint64_t sum(atomic_op op, number_format format, float_rules rules, std::uint64_t old,
                  std::uint64_t operand) {
  if (format.fraction_bits == 0) {
    return (op == atomic_op::add ? old + operand : old - operand) & format.all();
  }
  const std::uint64_t term = op == atomic_op::add ? operand : operand ^ format.sign();
  if (rules.flushes_subnormals) {
    return format.flushed(float_sum(format, format.flushed(old), format.flushed(term)));
  }
  return float_sum(format, old, term);
}

}  // namespace

std::uint64_t required_result(atomic_op op, number_format format, float_rules rules,
                              std::uint64_t old, std::uint64_t operand) {
  switch (op) {
    case atomic_op::add:
    case atomic_op::sub:
      return sum(op, format, rules, old, operand);
    case atomic_op::min:
    case atomic_op::max:
      return operand_wins(op, format, rules, old, operand) ? operand : old;
    case atomic_op::bit_and:
      return old & operand;
    case atomic_op::bit_or:
      return old | operand;
    case atomic_op::bit_xor:
      return old ^ operand;
    case atomic_op::inc:
      return old < operand ? old + 1 : 0;
    case atomic_op::dec:
      return std::min(old - 1, operand);  // 0 wraps to more than any operand
    default:
      return operand;
  }
}

}  // namespace crosswave::atomics

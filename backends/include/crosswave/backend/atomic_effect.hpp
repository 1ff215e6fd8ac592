// What each read-modify-write operation leaves in its cell. Compare-and-swap loops and the
// emulator compute with this; test oracles must not.
#pragma once

#include <crosswave/backend/atomic_types.hpp>

#include <type_traits>

namespace crosswave {

template <atomic_op Op, class T>
constexpr T atomic_effect(T old, T operand) {
  if constexpr (Op == atomic_op::exchange) {
    return operand;
  } else if constexpr (Op == atomic_op::min) {
    return operand < old ? operand : old;
  } else if constexpr (Op == atomic_op::max) {
    return old < operand ? operand : old;
  } else if constexpr (Op == atomic_op::inc) {
    return old >= operand ? 0 : old + 1;
  } else if constexpr (Op == atomic_op::dec) {
    return old == 0 || old > operand ? operand : old - 1;
  } else if constexpr (std::is_signed_v<T> && std::is_integral_v<T>) {
    using bits = std::make_unsigned_t<T>;  // signed atomics wrap
    return static_cast<T>(atomic_effect<Op>(static_cast<bits>(old), static_cast<bits>(operand)));
  } else if constexpr (Op == atomic_op::add) {
    return old + operand;
  } else if constexpr (Op == atomic_op::sub) {
    return old - operand;
  } else if constexpr (Op == atomic_op::bit_and) {
    return old & operand;
  } else if constexpr (Op == atomic_op::bit_or) {
    return old | operand;
  } else {
    static_assert(Op == atomic_op::bit_xor);
    return old ^ operand;
  }
}

// Adding this subtracts `value`. Integers wrap.
template <class T>
constexpr T negated(T value) {
  if constexpr (std::is_integral_v<T>) {
    return atomic_effect<atomic_op::sub>(T{}, value);
  } else {
    return -value;
  }
}

}  // namespace crosswave

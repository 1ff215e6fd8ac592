// Atomics with an explicit scope and order, on 32- and 64-bit integers, float and double. The host
// may call them at system scope.
#pragma once

#include <crosswave/backend/atomic_effect.hpp>
#include <crosswave/backend/types.hpp>
#include <crosswave/native/atomic.hpp>

#include <type_traits>

namespace crosswave {

template <scope Scope, order Order = order::relaxed, class T>
CROSSWAVE_HOST_DEVICE T atomic_load(const T& cell, site where = site::current()) {
  return native::atomic_load<Scope, Order>(cell, where);
}

template <scope Scope, order Order = order::relaxed, class T>
CROSSWAVE_HOST_DEVICE void atomic_store(T& cell, std::type_identity_t<T> value,
                                        site where = site::current()) {
  native::atomic_store<Scope, Order>(cell, value, where);
}

// Compares bits. On failure, `expected` receives what the cell held.
template <scope Scope, order Order = order::relaxed, class T>
CROSSWAVE_HOST_DEVICE bool compare_exchange(T& cell, T& expected, std::type_identity_t<T> desired,
                                            site where = site::current()) {
  return native::compare_exchange<Scope, Order>(cell, expected, desired, where);
}

// Applies a read-modify-write operation and returns what the cell held before. Where the vendor
// has no intrinsic for it, a compare-and-swap loop stands in.
template <atomic_op Op, scope Scope, order Order = order::relaxed, class T>
CROSSWAVE_HOST_DEVICE T fetch_modify(T& cell, std::type_identity_t<T> operand,
                                     site where = site::current()) {
  if constexpr (native::has_intrinsic<Op, T>) {
    return native::fetch_modify<Op, Scope, Order>(cell, operand, where);
  } else {
    T old = atomic_load<Scope>(cell, where);
    while (!compare_exchange<Scope, Order>(cell, old, atomic_effect<Op>(old, operand), where)) {
    }
    return old;
  }
}

#define CROSSWAVE_NAMED_ATOMIC(name, op)                                    \
  template <scope Scope, order Order = order::relaxed, class T>             \
  CROSSWAVE_HOST_DEVICE T name(T& cell, std::type_identity_t<T> operand,    \
                               site where = site::current()) {              \
    return fetch_modify<atomic_op::op, Scope, Order>(cell, operand, where); \
  }

CROSSWAVE_NAMED_ATOMIC(atomic_exchange, exchange)
CROSSWAVE_NAMED_ATOMIC(fetch_add, add)
CROSSWAVE_NAMED_ATOMIC(fetch_sub, sub)
CROSSWAVE_NAMED_ATOMIC(fetch_min, min)
CROSSWAVE_NAMED_ATOMIC(fetch_max, max)
CROSSWAVE_NAMED_ATOMIC(fetch_and, bit_and)
CROSSWAVE_NAMED_ATOMIC(fetch_or, bit_or)
CROSSWAVE_NAMED_ATOMIC(fetch_xor, bit_xor)

#undef CROSSWAVE_NAMED_ATOMIC

template <scope Scope, order Order>
CROSSWAVE_DEVICE void fence(site where = site::current()) {
  static_assert(Order != order::relaxed, "a relaxed fence orders nothing");
  native::fence<Scope, Order>(where);
}

}  // namespace crosswave

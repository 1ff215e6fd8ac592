#pragma once

#include <crosswave/backend/atomic_types.hpp>
#include <crosswave/native/base.hpp>

#include <cuda/atomic>

namespace crosswave::native {

// CUDA has no warp scope; block scope covers it.
template <scope Scope>
inline constexpr cuda::thread_scope scope_of = Scope == scope::system   ? cuda::thread_scope_system
                                               : Scope == scope::device ? cuda::thread_scope_device
                                                                        : cuda::thread_scope_block;

template <order Order>
inline constexpr cuda::memory_order order_of =
    Order == order::relaxed   ? cuda::memory_order_relaxed
    : Order == order::acquire ? cuda::memory_order_acquire
    : Order == order::release ? cuda::memory_order_release
    : Order == order::acq_rel ? cuda::memory_order_acq_rel
                              : cuda::memory_order_seq_cst;

constexpr bool has_scoped(atomic_op op, value_type type) {
  return !is_wrapping(op) && (is_integer(type) || !is_extremum(op));
}

template <scope Scope, order Order, class T>
CROSSWAVE_HOST_DEVICE T atomic_load(const T& cell, site /*where*/) {
  return cuda::atomic_ref<T, scope_of<Scope>>{const_cast<T&>(cell)}.load(order_of<Order>);
}

template <scope Scope, order Order, class T>
CROSSWAVE_HOST_DEVICE void atomic_store(T& cell, T value, site /*where*/) {
  cuda::atomic_ref<T, scope_of<Scope>>{cell}.store(value, order_of<Order>);
}

template <scope Scope, order Order, class T>
CROSSWAVE_HOST_DEVICE bool compare_exchange(T& cell, T& expected, T desired, site /*where*/) {
  return cuda::atomic_ref<T, scope_of<Scope>>{cell}.compare_exchange_strong(expected, desired,
                                                                            order_of<Order>);
}

template <scope Scope, order Order, class T>
CROSSWAVE_HOST_DEVICE bool compare_exchange_weak(T& cell, T& expected, T desired, site /*where*/) {
  return cuda::atomic_ref<T, scope_of<Scope>>{cell}.compare_exchange_weak(expected, desired,
                                                                          order_of<Order>);
}

template <atomic_op Op, scope Scope, order Order, class T>
CROSSWAVE_HOST_DEVICE T fetch_modify(T& cell, T operand, site /*where*/) {
  const cuda::atomic_ref<T, scope_of<Scope>> target{cell};
  constexpr cuda::memory_order ordering = order_of<Order>;
  if constexpr (Op == atomic_op::exchange) {
    return target.exchange(operand, ordering);
  } else if constexpr (Op == atomic_op::add) {
    return target.fetch_add(operand, ordering);
  } else if constexpr (Op == atomic_op::sub) {
    return target.fetch_sub(operand, ordering);
  } else if constexpr (Op == atomic_op::min) {
    return target.fetch_min(operand, ordering);
  } else if constexpr (Op == atomic_op::max) {
    return target.fetch_max(operand, ordering);
  } else if constexpr (Op == atomic_op::bit_and) {
    return target.fetch_and(operand, ordering);
  } else if constexpr (Op == atomic_op::bit_or) {
    return target.fetch_or(operand, ordering);
  } else {
    return target.fetch_xor(operand, ordering);
  }
}

template <scope Scope, order Order>
CROSSWAVE_DEVICE void fence(site /*where*/) {
  cuda::atomic_thread_fence(order_of<Order>, scope_of<Scope>);
}

}  // namespace crosswave::native

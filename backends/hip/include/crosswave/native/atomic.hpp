#pragma once

#include <crosswave/backend/atomic_effect.hpp>
#include <crosswave/native/base.hpp>

#include <hip/hip_runtime.h>

#include <array>
#include <cstddef>

namespace crosswave::native {

template <scope Scope>
inline constexpr int scope_of =
    std::array{__HIP_MEMORY_SCOPE_WAVEFRONT, __HIP_MEMORY_SCOPE_WORKGROUP, __HIP_MEMORY_SCOPE_AGENT,
               __HIP_MEMORY_SCOPE_SYSTEM}[static_cast<std::size_t>(Scope)];

template <order Order>
inline constexpr int order_of =
    std::array{__ATOMIC_RELAXED, __ATOMIC_ACQUIRE, __ATOMIC_RELEASE, __ATOMIC_ACQ_REL,
               __ATOMIC_SEQ_CST}[static_cast<std::size_t>(Order)];

// A compare-and-swap that fails stores nothing, so it cannot release.
template <order Order>
inline constexpr int failure_order_of =
    std::array{__ATOMIC_RELAXED, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED, __ATOMIC_ACQUIRE,
               __ATOMIC_SEQ_CST}[static_cast<std::size_t>(Order)];

// The builtins for min and max take floating-point values from clang 17 on.
constexpr bool has_scoped(atomic_op op, value_type type) {
  constexpr bool float_extrema = __clang_major__ >= 17;
  return !is_wrapping(op) && (is_integer(type) || !is_extremum(op) || float_extrema);
}

template <scope Scope, order Order, class T>
CROSSWAVE_HOST_DEVICE T atomic_load(const T& cell, site /*where*/) {
  return __hip_atomic_load(&cell, order_of<Order>, scope_of<Scope>);
}

template <scope Scope, order Order, class T>
CROSSWAVE_HOST_DEVICE void atomic_store(T& cell, T value, site /*where*/) {
  __hip_atomic_store(&cell, value, order_of<Order>, scope_of<Scope>);
}

template <scope Scope, order Order, class T>
CROSSWAVE_HOST_DEVICE bool compare_exchange(T& cell, T& expected, T desired, site /*where*/) {
  return __hip_atomic_compare_exchange_strong(&cell, &expected, desired, order_of<Order>,
                                              failure_order_of<Order>, scope_of<Scope>);
}

template <scope Scope, order Order, class T>
CROSSWAVE_HOST_DEVICE bool compare_exchange_weak(T& cell, T& expected, T desired, site /*where*/) {
  return __hip_atomic_compare_exchange_weak(&cell, &expected, desired, order_of<Order>,
                                            failure_order_of<Order>, scope_of<Scope>);
}

template <atomic_op Op, scope Scope, order Order, class T>
CROSSWAVE_HOST_DEVICE T fetch_modify(T& cell, T operand, site /*where*/) {
  constexpr int ordering = order_of<Order>;
  constexpr int reach = scope_of<Scope>;
  if constexpr (Op == atomic_op::exchange) {
    return __hip_atomic_exchange(&cell, operand, ordering, reach);
  } else if constexpr (Op == atomic_op::add) {
    return __hip_atomic_fetch_add(&cell, operand, ordering, reach);
  } else if constexpr (Op == atomic_op::sub) {  // PCIe carries an addition, but no subtraction
    return __hip_atomic_fetch_add(&cell, negated(operand), ordering, reach);
  } else if constexpr (Op == atomic_op::min) {
    return __hip_atomic_fetch_min(&cell, operand, ordering, reach);
  } else if constexpr (Op == atomic_op::max) {
    return __hip_atomic_fetch_max(&cell, operand, ordering, reach);
  } else if constexpr (Op == atomic_op::bit_and) {
    return __hip_atomic_fetch_and(&cell, operand, ordering, reach);
  } else if constexpr (Op == atomic_op::bit_or) {
    return __hip_atomic_fetch_or(&cell, operand, ordering, reach);
  } else {
    return __hip_atomic_fetch_xor(&cell, operand, ordering, reach);
  }
}

// The builtin takes its scope only as a string literal, and older compilers take its order only
// as a literal too.
#define CROSSWAVE_FENCE_AT(scope_name)                    \
  if constexpr (Order == order::acquire) {                \
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, scope_name); \
  } else if constexpr (Order == order::release) {         \
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, scope_name); \
  } else if constexpr (Order == order::acq_rel) {         \
    __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, scope_name); \
  } else {                                                \
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, scope_name); \
  }

template <scope Scope, order Order>
CROSSWAVE_DEVICE void fence(site /*where*/) {
  if constexpr (Scope == scope::wave) {
    CROSSWAVE_FENCE_AT("wavefront")
  } else if constexpr (Scope == scope::block) {
    CROSSWAVE_FENCE_AT("workgroup")
  } else if constexpr (Scope == scope::device) {
    CROSSWAVE_FENCE_AT("agent")
  } else {
    CROSSWAVE_FENCE_AT("")
  }
}

#undef CROSSWAVE_FENCE_AT

}  // namespace crosswave::native

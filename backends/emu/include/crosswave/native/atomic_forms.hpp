// The emulator has one implementation behind every form.
#pragma once

#include <crosswave/native/atomic.hpp>

namespace crosswave::native {

constexpr bool has_form(const atomic_call& call) {
  return is_integer(call.type) || (call.form != atomic_form::safe && !is_extremum(call.op));
}

constexpr bool prefers_classic(const atomic_call& /*call*/) { return false; }

template <atomic_form Form, atomic_op Op, scope Scope, class T>
T fetch_modify_as(T& cell, T operand, site where) {
  return fetch_modify<Op, Scope, order::relaxed>(cell, operand, where);
}

template <scope Scope, class T>
T compare_and_swap(T& cell, T expected, T desired, site where) {
  compare_exchange<Scope, order::relaxed>(cell, expected, desired, where);
  return expected;
}

}  // namespace crosswave::native

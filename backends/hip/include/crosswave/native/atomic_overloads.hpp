// Which classic, safe and unsafe atomics HIP has.
#pragma once

#include <crosswave/backend/atomic_types.hpp>
#include <crosswave/native/base.hpp>

#include <hip/hip_runtime.h>
#include <hip/hip_version.h>

#include <type_traits>

// Some of these names exist only in some releases, or not at all. Their arguments depend on a
// template parameter, so they are looked up only where has_form() leads to them.
#define CROSSWAVE_RETURN_CLASSIC(name, ...) \
  if constexpr (Scope == scope::system) {   \
    return name##_system(__VA_ARGS__);      \
  } else {                                  \
    return name(__VA_ARGS__);               \
  }

namespace crosswave::native {

constexpr bool has_form(const atomic_call& call) {
  if (is_extremum(call.op) &&
      (call.form != atomic_form::classic || call.type == value_type::int64) &&
      HIP_VERSION_MAJOR < 6) {
    return false;
  }
  return call.reach == scope::device || (call.reach == scope::system && !is_wrapping(call.op));
}

constexpr bool prefers_classic(const atomic_call& /*call*/) { return false; }

template <class T>
inline constexpr bool has_classic_sub = true;

// Signed 64-bit integers have overloads only where the sign matters.
template <atomic_op Op, class T>
using classic_operand =
    std::conditional_t<value_type_of<T> != value_type::int64, T,
                       std::conditional_t<is_extremum(Op), long long, unsigned long long>>;

template <atomic_form Form, atomic_op Op, class T>
CROSSWAVE_DEVICE T call_float_form(T* cell, T operand) {
  constexpr bool safe = Form == atomic_form::safe;
  if constexpr (Op == atomic_op::add) {
    return safe ? safeAtomicAdd(cell, operand) : unsafeAtomicAdd(cell, operand);
  } else if constexpr (Op == atomic_op::min) {
    return safe ? safeAtomicMin(cell, operand) : unsafeAtomicMin(cell, operand);
  } else {
    return safe ? safeAtomicMax(cell, operand) : unsafeAtomicMax(cell, operand);
  }
}

}  // namespace crosswave::native

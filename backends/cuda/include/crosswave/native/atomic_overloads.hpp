// Which classic atomics CUDA has. It has no safe or unsafe ones: its atomicAdd is the hardware's
// instruction, and so serves as the unsafe form.
#pragma once

#include <crosswave/backend/atomic_types.hpp>
#include <crosswave/native/base.hpp>

#include <type_traits>

#define CROSSWAVE_RETURN_CLASSIC(name, ...)     \
  if constexpr (Scope == scope::system) {       \
    return name##_system(__VA_ARGS__);          \
  } else if constexpr (Scope <= scope::block) { \
    return name##_block(__VA_ARGS__);           \
  } else {                                      \
    return name(__VA_ARGS__);                   \
  }

namespace crosswave::native {

constexpr bool has_form(const atomic_call& call) {
  return is_integer(call.type) || (call.form != atomic_form::safe && !is_extremum(call.op));
}

// cuda::atomic_ref hides from the compiler which memory a cell is in, which halves the rate in
// shared memory. So relaxed operations take the classic form, except at system scope, where the
// host calls them too, and on 64 bits within a block, where the classic form is the slower one.
constexpr bool prefers_classic(const atomic_call& call) {
  return has_form(call) &&
         (call.reach == scope::device || (call.reach < scope::device && bytes_of(call.type) == 4));
}

template <class T>
inline constexpr bool has_classic_sub = std::is_integral_v<T> && sizeof(T) == 4;

// Where T has no overload, an integer of its size does the same to its bits.
template <atomic_op Op, class T>
using classic_operand = std::conditional_t<
    std::is_floating_point_v<T> ? is_sum(Op) || (Op == atomic_op::exchange && sizeof(T) == 4)
                                : sizeof(T) == 4,
    T,
    std::conditional_t<
        sizeof(T) == 4, unsigned,
        std::conditional_t<is_extremum(Op) && std::is_signed_v<T>, long long, unsigned long long>>>;

template <atomic_form Form, atomic_op Op, class T>
CROSSWAVE_DEVICE T call_float_form(T* cell, T operand) {
  return atomicAdd(cell, operand);
}

}  // namespace crosswave::native

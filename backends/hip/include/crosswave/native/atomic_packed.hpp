#pragma once

#include <crosswave/backend/atomic_types.hpp>
#include <crosswave/native/base.hpp>

#include <hip/hip_runtime.h>
#include <hip/hip_version.h>

#if HIP_VERSION_MAJOR * 100 + HIP_VERSION_MINOR >= 604

#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

namespace crosswave::native {

inline constexpr bool has_packed_add = true;

template <class Pair>
CROSSWAVE_DEVICE Pair add_packed(Pair& cell, Pair operand) {
  using taken = std::conditional_t<std::is_same_v<Pair, half_pair>, __half2, __hip_bfloat162>;
  taken value;
  __builtin_memcpy(static_cast<void*>(&value), &operand, sizeof operand);
  value = unsafeAtomicAdd(reinterpret_cast<taken*>(&cell), value);
  __builtin_memcpy(&operand, static_cast<const void*>(&value), sizeof operand);
  return operand;
}

}  // namespace crosswave::native

#else

namespace crosswave::native {

inline constexpr bool has_packed_add = false;

template <class Pair>
Pair add_packed(Pair& cell, Pair operand) = delete;

}  // namespace crosswave::native

#endif

#pragma once

#include <crosswave/backend/atomic_types.hpp>
#include <crosswave/native/base.hpp>

#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace crosswave::native {

inline constexpr bool has_packed_add = true;

template <class Pair>
CROSSWAVE_DEVICE Pair add_packed(Pair& cell, Pair operand) {
  using taken = std::conditional_t<std::is_same_v<Pair, half_pair>, __half2, __nv_bfloat162>;
  // In shared memory, ptxas 13.0 adds a wrong upper half if the operand was cut from a 64-bit
  // register. This permutation moves nothing, but gives the operand a register of its own.
  unsigned bits = __byte_perm(static_cast<unsigned>(operand), 0, 0x3210);
  taken value;
  memcpy(static_cast<void*>(&value), &bits, sizeof bits);
  value = atomicAdd(reinterpret_cast<taken*>(&cell), value);
  memcpy(&bits, static_cast<const void*>(&value), sizeof bits);
  return Pair{bits};
}

}  // namespace crosswave::native

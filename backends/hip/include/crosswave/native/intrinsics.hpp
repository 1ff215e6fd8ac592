// The lanes of an AMD wave run in lockstep, so those that make a call together are already
// converged, and a mask only filters the result.
#pragma once

// clang-format off
#include <hip/hip_runtime.h>
#include <crosswave/native/hardware.hpp>
// clang-format on

#include <crosswave/backend/types.hpp>

#include <cstdint>

namespace crosswave::native {

CROSSWAVE_DEVICE unsigned wave_width() { return static_cast<unsigned>(warpSize); }

CROSSWAVE_DEVICE unsigned lane_id() { return __lane_id(); }

CROSSWAVE_DEVICE lane_mask active_lanes(site /*where*/) {
  return __ballot(1) & first_lanes(wave_width());
}

CROSSWAVE_DEVICE lane_mask ballot(lane_mask group, bool vote, site /*where*/) {
  return __ballot(static_cast<int>(vote)) & group;
}

CROSSWAVE_DEVICE std::uint32_t shuffle(lane_mask /*group*/, std::uint32_t word, unsigned source,
                                       site /*where*/) {
  return __shfl(word, static_cast<int>(source));
}

CROSSWAVE_DEVICE void wave_barrier(lane_mask /*group*/, site /*where*/) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

CROSSWAVE_DEVICE std::uint64_t load_uncached(const std::uint64_t& word, site /*where*/) {
  return __hip_atomic_load(&word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM);
}

CROSSWAVE_DEVICE std::uint64_t clock_ticks() {
#ifdef __HIP_DEVICE_COMPILE__
  return static_cast<std::uint64_t>(wall_clock64());
#else
  return 0;  // never runs: ROCm 5 hides wall_clock64 from the host pass
#endif
}

}  // namespace crosswave::native

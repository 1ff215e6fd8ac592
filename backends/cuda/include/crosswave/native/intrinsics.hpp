#pragma once

#include <crosswave/backend/types.hpp>
#include <crosswave/native/hardware.hpp>

#include <cstdint>

namespace crosswave::native {

CROSSWAVE_DEVICE unsigned wave_width() { return 32; }

CROSSWAVE_DEVICE unsigned lane_id() {
  unsigned lane = 0;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  __builtin_assume(lane < 32);
  return lane;
}

CROSSWAVE_DEVICE lane_mask active_lanes(site /*where*/) { return __activemask(); }

CROSSWAVE_DEVICE lane_mask ballot(lane_mask group, bool vote, site /*where*/) {
  return __ballot_sync(static_cast<unsigned>(group), vote);
}

CROSSWAVE_DEVICE std::uint32_t shuffle(lane_mask group, std::uint32_t word, unsigned source,
                                       site /*where*/) {
  return __shfl_sync(static_cast<unsigned>(group), word, static_cast<int>(source));
}

CROSSWAVE_DEVICE void wave_barrier(lane_mask group, site /*where*/) {
  __syncwarp(static_cast<unsigned>(group));
}

CROSSWAVE_DEVICE std::uint64_t load_uncached(const std::uint64_t& word, site /*where*/) {
  return __ldcv(&word);
}

// Nanoseconds.
CROSSWAVE_DEVICE std::uint64_t clock_ticks() {
  std::uint64_t ticks = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ticks));
  return ticks;
}

}  // namespace crosswave::native

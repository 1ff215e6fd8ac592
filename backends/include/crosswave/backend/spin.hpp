#pragma once

#include <crosswave/backend/types.hpp>
#include <crosswave/native/intrinsics.hpp>

#include <cstdint>

namespace crosswave {

// Counts at device_attributes::clock_hertz, whatever the core clock does.
CROSSWAVE_DEVICE std::uint64_t clock_ticks() { return native::clock_ticks(); }

// Polls `ready` until it holds; false if `limit` passes first. `ready` reads shared state through
// atomics. The clock is not read if the first poll succeeds.
//
// Where lanes run in lockstep, as on AMD, no lane leaves before all that entered with it can, and
// the rest of the wave stands still meanwhile. So never wait for a lane of your own wave.
template <class Predicate>
[[nodiscard]] CROSSWAVE_DEVICE bool spin_until(const Predicate& ready, spin_limit limit,
                                               site where = site::current()) {
  native::enter_spin(where);
  bool satisfied = ready();
  if (!satisfied) {
    const std::uint64_t expiry = clock_ticks() + limit.ticks;
    for (bool expired = false; !satisfied && !expired;) {
      native::pause(expiry, where);
      // Read before the poll, so that time spent off the GPU never expires a wait that is over.
      expired = clock_ticks() >= expiry;
      satisfied = ready();
    }
  }
  native::leave_spin(where);
  return satisfied;
}

}  // namespace crosswave

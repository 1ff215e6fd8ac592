#pragma once

#include <crosswave/backend/types.hpp>
#include <crosswave/backend/wave.hpp>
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

// Does nothing for this long.
CROSSWAVE_DEVICE void linger(spin_limit duration, site where = site::current()) {
  static_cast<void>(spin_until([] { return false; }, duration, where));
}

// For lanes that may depend on each other's success. Every lane of `group` calls this; those that
// are `pending` repeat `attempt` until it succeeds or `limit` passes. All leave together, with the
// mask of the lanes that are still pending.
//
// What a successful attempt does takes effect at once, even in lockstep: the vote in each round
// keeps a compiler from moving it behind the loop.
template <class Attempt>
[[nodiscard]] CROSSWAVE_DEVICE lane_mask retry_together(lane_mask group, bool pending,
                                                        const Attempt& attempt, spin_limit limit,
                                                        site where = site::current()) {
  native::enter_spin(where);
  pending = pending && !attempt();
  lane_mask left = ballot(group, pending, where);
  if (left != 0) {
    const std::uint64_t expiry = clock_ticks() + limit.ticks;
    bool expired = false;
    do {
      if (pending) {
        native::pause(expiry, where);
        expired = clock_ticks() >= expiry;
        pending = !attempt();
      }
      left = ballot(group, pending, where);
    } while (left != 0 && ballot(group, pending && !expired, where) != 0);
  }
  native::leave_spin(where);
  return left;
}

}  // namespace crosswave

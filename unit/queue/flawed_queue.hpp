// The broken twins: a queue of ints with one flaw, chosen at run time.
#pragma once

#include "queue/trials.hpp"

#include <crosswave/wave_queue.hpp>

namespace crosswave::unit {

struct flawed_queue {
  using token_type = int;

  wave_queue<int> sound;
  queue_flaw flaw;

  [[nodiscard]] constexpr spin_limit limit() const { return sound.limit(); }

  [[nodiscard]] CROSSWAVE_DEVICE queue_status enqueue(lane_mask group, int token) const {
    if (flaw == queue_flaw::does_nothing) {
      return queue_status::done;
    }
    if (flaw == queue_flaw::waits_then_acts) {
      return wait_then_fill(token);
    }
    if (flaw == queue_flaw::reverses_lanes) {
      token = shuffle(group, token, mirrored_lane(group));
    }
    return sound.enqueue(group, flaw == queue_flaw::doubles_token && token == 1 ? 0 : token);
  }

  [[nodiscard]] CROSSWAVE_DEVICE queue_status try_enqueue(lane_mask group, int token) const {
    const queue_status status = sound.try_enqueue(group, token);
    const bool evicts =
        flaw == queue_flaw::overwrites && status == queue_status::refused && rank_among(group) == 0;
    return evicts && sound.dequeue(own_lane()) ? sound.enqueue(own_lane(), token) : status;
  }

  [[nodiscard]] CROSSWAVE_DEVICE dequeued<int> dequeue(lane_mask group) const {
    if (flaw == queue_flaw::does_nothing) {
      return {static_cast<int>(lane_id()), queue_status::done};
    }
    return sound.dequeue(group);
  }

  [[nodiscard]] CROSSWAVE_DEVICE dequeued<int> try_dequeue(lane_mask group) const {
    const dequeued<int> taken = sound.try_dequeue(group);
    return {taken.token, flaw == queue_flaw::ignores_emptiness ? queue_status::done : taken.status};
  }

  [[nodiscard]] CROSSWAVE_DEVICE lease<int> borrow(lane_mask group) const {
    if (flaw == queue_flaw::does_nothing) {
      return {{0, queue_status::done}, group};
    }
    lease<int> held = sound.borrow(group);
    if (flaw == queue_flaw::returns_early) {
      held.status = sound.give_back(held);
    }
    return held;
  }

  [[nodiscard]] CROSSWAVE_DEVICE lease<int> try_borrow(lane_mask group) const {
    return sound.try_borrow(group);
  }

  [[nodiscard]] CROSSWAVE_DEVICE queue_status give_back(lease<int> held) const {
    if (flaw == queue_flaw::does_nothing || flaw == queue_flaw::returns_early ||
        (flaw == queue_flaw::loses_token && held.token == 0)) {
      return queue_status::done;
    }
    if (flaw == queue_flaw::doubles_token && held.token == int{token_spacing}) {
      held.token = 0;
    }
    held.token += flaw == queue_flaw::invents_token ? 1 : 0;
    return sound.give_back(held);
  }

 private:
  // The lane that is as far from the group's top as the caller is from its bottom.
  static CROSSWAVE_DEVICE unsigned mirrored_lane(lane_mask group) {
    for (unsigned above = count_lanes(group) - 1 - rank_among(group); above > 0; --above) {
      group &= group - 1;
    }
    return first_lane(group);
  }

  [[nodiscard]] CROSSWAVE_DEVICE queue_status wait_then_fill(int token) const {
    const auto& ring = sound.ring();
    const detail::queue_place place =
        ring.layout.place_of(ring.reserve<detail::queue_end::tail>(1));
    if (!spin_until([&] { return ring.is_vacant(place); }, limit())) {
      return queue_status::timed_out;
    }
    ring.fill<order::release>(place, token);
    return queue_status::done;
  }
};

}  // namespace crosswave::unit

// Timing one burst: some copies on every leg at once, each copy into a slot of its own.
#pragma once

#include "bandwidth/legs.hpp"

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace crosswave::bandwidth {

struct burst {
  std::vector<double> seconds_by_leg;
  double seconds_as_one = 0;  // for traffic::timed_as_one
  bool padded = false;        // the padding slot was written
  bool valid = true;          // false if it must be taken again; the timer has then adapted
};

struct burst_timer {
  std::function<burst(std::uint32_t copies)> run;
  std::function<std::map<std::string, std::string>()> notes;  // how it has timed
};

// With streams, behind the gate, by events.
burst_timer stream_timer(workshop& shop, leg_set& set, bool timed_as_one);

// With MPI messages, by the receiver's clock.
burst_timer message_timer(workshop& shop, leg_set& set);

}  // namespace crosswave::bandwidth

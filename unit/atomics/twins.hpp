// Broken twins of the atomics: each has one fault that hardware or a compiler could have.
#pragma once

#include <crosswave/atomics/driver.hpp>

#include <string>
#include <vector>

namespace crosswave::unit {

enum class atomic_fault : std::uint8_t {
  none,
  always_stores,
  only_loads,
  stores_zero,
  not_atomic,
  wrong_signedness,
  loses_upper_half,
  compares_lower_half,
  misorders_negative_floats,
  confuses_zeros,
  mishandles_nan,
  clamps_infinity,
  flushes_subnormals,
  returns_new_value,
  returns_another_lanes_value,
  returns_stale_value,
  damages_neighbour,
  takes_turns,  // each operation is right, but one kernel finishes before the next begins
};

// For any operation on the type, in global memory.
atomics::substitute twin_of(value_type type, atomic_fault fault);

struct twin_census {
  std::size_t twins = 0;   // combinations of fault, operation and type
  std::size_t trials = 0;  // a twin must be caught in each pattern that can show its fault
  std::vector<std::string> escaped{};
};

// Runs every broken twin, on one kernel in device memory.
twin_census hunt_twins(atomics::driver& driver, std::uint64_t seed);

}  // namespace crosswave::unit

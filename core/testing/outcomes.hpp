// Turns Catch2's test cases into crosswave results.
#pragma once

#include <crosswave/result.hpp>

#include <vector>

namespace crosswave::testing {

struct outcomes {
  std::vector<result> results;
  bool bad_input = false;  // a test met a setting that cannot be understood
};

// Filled as the run goes.
outcomes& recorded_outcomes();

}  // namespace crosswave::testing

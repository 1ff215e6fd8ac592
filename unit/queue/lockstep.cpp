// The emulator's two lane policies, at both widths.
#include "queue/checkers.hpp"

#include <crosswave/checker.hpp>
#include <crosswave/emulator.hpp>
#include <crosswave/testing.hpp>

#include <catch2/generators/catch_generators.hpp>

namespace crosswave::unit {
namespace {

using emulator::lane_policy;

emulator::configuration each_machine() {
  return {.wave_width = GENERATE(32U, 64U),
          .lanes = GENERATE(lane_policy::independent, lane_policy::lockstep),
          .seed = testing::seed()};
}

// Its waves have more messages than the queue has slots, so their lanes depend on each other.
constexpr relay_trial crowded{.blocks = 1, .threads = 64, .capacity = 2, .rounds = 8};

}  // namespace

TEST_CASE("wave queue lanes - it works with independent lanes and in lockstep", "[queue][emu]") {
  const emulator::configuration setup = each_machine();
  CAPTURE(setup.wave_width, setup.lanes);
  const emulator::scoped_machine emulated{setup};
  const device gpu = testing::require_device();
  CHECK(judge(crowded, run_relay<int>(gpu, crowded)));
  for (const pool_calls calls : {pool_calls::waiting, pool_calls::sharing}) {
    const pool_trial trial{.shape = {.grid = {2}, .block = {200}},
                           .capacity = 1,
                           .rounds = 4,
                           .groups = grouping::sampled,
                           .calls = calls};
    CHECK(judge(trial, run_pool<int>(gpu, trial)));
  }
}

TEST_CASE("wave queue lanes - filling a slot after the wait hangs only in lockstep",
          "[queue][emu][mutant]") {
  const emulator::configuration setup = each_machine();
  CAPTURE(setup.wave_width, setup.lanes);
  const emulator::scoped_machine emulated{setup};
  const testing::scoped_checking unchecked{false};  // the lane policy alone must show it
  relay_trial trial = crowded;
  trial.flaw = queue_flaw::waits_then_acts;
  const auto run = [&] { return judge(trial, run_relay<int>(testing::require_device(), trial)); };
  if (setup.lanes == lane_policy::lockstep) {
    testing::check_throws(failure::timed_out, "passed its deadline", run);
  } else {
    // This twin draws its tickets lane by lane, in any order.
    CHECK_FALSE(run().shows(defect::lost_token));
  }
}

}  // namespace crosswave::unit

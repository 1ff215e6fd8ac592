// The queue's exact behaviour: order, full and empty states, wrapping counters and deadlines.
#include "queue/checkers.hpp"

#include <crosswave/testing.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <bit>

namespace crosswave::unit {
namespace {

// By turns it mostly fills and mostly drains. A call that would wait becomes its try_ variant.
script_trial seeded_script(const device& gpu, std::uint32_t capacity) {
  constexpr std::uint32_t threads = 77;
  const unsigned width = gpu.attributes().wave_width;
  random_bits random{testing::seed() + capacity};
  script_trial trial{.threads = threads, .capacity = capacity};
  std::uint32_t held = 0;
  std::uint32_t next_token = 0;
  // Each time that a call is refused at one end, the script turns towards the other.
  for (unsigned turns = 0; turns < 4 || trial.steps.size() < 100;) {
    const auto wave = static_cast<std::uint32_t>(random.below(threads / width + 1));
    const lane_mask group =
        seeded_lanes(random(), 0, 0, first_lanes(std::min(width, threads - wave * width)));
    const auto lanes = static_cast<std::uint32_t>(std::popcount(group));
    const bool tries = random.below(2) == 0;
    const bool filling = turns % 2 == 0;
    const std::uint64_t choice = random.below(8);
    if (choice == 0) {
      trial.steps.push_back(
          {tries || held == 0 ? queue_call::try_borrow : queue_call::borrow, wave, group});
    } else if (filling != (choice == 1)) {
      const bool fits = lanes <= capacity - held;
      trial.steps.push_back({tries || !fits ? queue_call::try_enqueue : queue_call::enqueue, wave,
                             group, next_token});
      next_token += lanes;
      turns += filling && held == capacity && !fits ? 1 : 0;
      held = std::min(capacity, held + lanes);
    } else {
      const bool suffices = lanes <= held;
      trial.steps.push_back(
          {tries || !suffices ? queue_call::try_dequeue : queue_call::dequeue, wave, group});
      turns += !filling && held == 0 && !suffices ? 1 : 0;
      held -= std::min(held, lanes);
    }
  }
  return trial;
}

// The answers of lanes 0 to 2 in one step.
std::vector<std::uint32_t> first_answers(const script_log& log, std::ptrdiff_t step) {
  const auto first = log.answers.begin() + step * std::ptrdiff_t{script_log::lanes};
  return {first, first + 3};
}

}  // namespace

TEMPLATE_TEST_CASE("wave queue script - it behaves as its model", "[queue]", std::uint16_t, int,
                   std::uint32_t*, small_struct) {
  const device gpu = testing::require_device();
  script_trial trial = seeded_script(gpu, GENERATE(1U, 2U, 3U, 32U, 65U, 513U));
  trial.tickets_before_wrap = GENERATE_COPY(0U, 1U, trial.capacity + 2);
  CAPTURE(trial.capacity, trial.tickets_before_wrap);
  CHECK(judge(trial, run_script<TestType>(gpu, trial)));
}

TEST_CASE("wave queue script - a wait ends at its deadline and breaks the queue", "[queue]") {
  const device gpu = testing::require_device();
  constexpr std::uint32_t late = script_log::timed_out;
  const auto run = [&](std::vector<script_step> steps) {
    const script_log log = run_script<int>(
        gpu, {.threads = 3, .capacity = 2, .steps = std::move(steps), .timeout = seconds{0.002}});
    CHECK(log.broken);
    return log;
  };
  using answers = std::vector<std::uint32_t>;

  const script_log full =
      run({{queue_call::enqueue, 0, 0b111, 40}, {queue_call::dequeue, 0, 0b111}});
  CHECK(first_answers(full, 0) == answers{script_log::accepted, script_log::accepted, late});
  CHECK(first_answers(full, 1) == answers{40, 41, late});

  CHECK(first_answers(run({{queue_call::borrow, 0, 0b110}}), 0) ==
        answers{script_log::absent, late, late});
}

TEST_CASE("wave queue twins - wrong order, overwriting when full, yielding when empty",
          "[queue][mutant]") {
  const device gpu = testing::require_device();
  script_trial trial = seeded_script(gpu, 65);
  for (const auto& [flaw, wanted] : {std::pair{queue_flaw::reverses_lanes, defect::out_of_order},
                                     {queue_flaw::overwrites, defect::wrong_when_full},
                                     {queue_flaw::ignores_emptiness, defect::wrong_when_empty}}) {
    trial.flaw = flaw;
    trial.timeout = seconds{0.01};
    check_shows(judge(trial, run_script<int>(gpu, trial)), wanted);
  }
}

}  // namespace crosswave::unit

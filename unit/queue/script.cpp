// The queue's exact behaviour: order, full and empty states, wrapping counters and deadlines.
#include "queue/checkers.hpp"

#include <crosswave/testing.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <bit>

namespace crosswave::unit {
namespace {

// The waiting call, if it would not wait and is wanted; else the try_ variant.
queue_call call_for(queue_call waiting, queue_call trying, bool would_succeed, bool wants_waiting) {
  return would_succeed && wants_waiting ? waiting : trying;
}

// It mostly fills until an enqueue is refused, then mostly drains until a dequeue is, and so on.
script_trial seeded_script(const device& gpu, std::uint32_t capacity) {
  constexpr std::uint32_t threads = 77;
  const unsigned width = gpu.attributes().wave_width;
  random_bits random{testing::seed() + capacity};
  script_trial trial{.threads = threads, .capacity = capacity};
  std::uint32_t held = 0;
  std::uint32_t next_token = 0;
  for (unsigned turns = 0; turns < 4 || trial.steps.size() < 100;) {
    const auto wave = static_cast<std::uint32_t>(random.below(threads / width + 1));
    const lane_mask group =
        seeded_lanes(random(), 0, 0, first_lanes(std::min(width, threads - wave * width)));
    const auto lanes = static_cast<std::uint32_t>(std::popcount(group));
    const bool waits = random.below(2) == 0;
    const bool filling = turns % 2 == 0;
    const std::uint64_t choice = random.below(8);
    script_step step{call_for(queue_call::borrow, queue_call::try_borrow, held > 0, waits), wave,
                     group, next_token};
    if (choice != 0 && filling != (choice == 1)) {
      step.call =
          call_for(queue_call::enqueue, queue_call::try_enqueue, lanes <= capacity - held, waits);
      next_token += lanes;
      turns += filling && held == capacity && lanes > 0 ? 1 : 0;
      held = std::min(capacity, held + lanes);
    } else if (choice != 0) {
      step.call = call_for(queue_call::dequeue, queue_call::try_dequeue, lanes <= held, waits);
      turns += !filling && held == 0 && lanes > 0 ? 1 : 0;
      held -= std::min(held, lanes);
    }
    trial.steps.push_back(step);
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

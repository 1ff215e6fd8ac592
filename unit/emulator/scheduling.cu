// The emulator's schedule: seeded, bounded, and honest about hangs.
#include <crosswave/checker.hpp>
#include <crosswave/crosswave.hpp>
#include <crosswave/emulator.hpp>
#include <crosswave/matchers.hpp>
#include <crosswave/testing.hpp>

#include <catch2/generators/catch_generators.hpp>

namespace crosswave::unit {
namespace {

using emulator::lane_policy;
using testing::check_throws;

struct record_arrival {
  std::uint32_t* counter;
  std::span<std::uint32_t> arrivals;

  void operator()(thread self) const {
    store(arrivals[self.rank()], fetch_add<scope::device>(*counter, 1));
  }
};

struct split_between_barriers {
  void operator()(thread self) const {
    if (self.rank() == 0) {
      block_barrier();
    } else {
      wave_barrier(wave_lanes(self));
    }
  }
};

struct poll_for_ever {
  std::uint32_t* flag;

  void operator()(thread /*self*/) const {
    while (atomic_load<scope::device>(*flag) == 0) {
    }
  }
};

struct count_under_lock {
  std::uint32_t* lock;
  std::uint32_t* count;
  spin_limit limit;

  void operator()(thread /*self*/) const {
    const auto take = [&] { return atomic_exchange<scope::device, order::acquire>(*lock, 1) == 0; };
    if (spin_until(take, limit)) {
      store(*count, load(*count) + 1);
      atomic_store<scope::device, order::release>(*lock, 0);
    }
  }
};

struct wait_for_last_block {
  std::uint32_t* flag;
  std::uint32_t* gave_up;
  spin_limit limit;

  void operator()(thread self) const {
    if (self.block_rank() + 1 == self.block_count()) {
      atomic_store<scope::device>(*flag, 1);
    } else if (!spin_until([&] { return atomic_load<scope::device>(*flag) == 1; }, limit)) {
      fetch_add<scope::device>(*gave_up, 1);
    }
  }
};

struct record_active_lanes {
  std::span<lane_mask> masks;

  void operator()(thread self) const {
    // NOLINTNEXTLINE(bugprone-branch-clone): the two call sites are the point
    if (lane_id() % 4 == 0) {
      store(masks[self.rank()], active_lanes());
    } else if (lane_id() % 4 == 1) {
      store(masks[self.rank()], active_lanes());
    }
  }
};

struct shuffle_from_absent_lane {
  void operator()(thread self) const { shuffle(wave_lanes(self), 1, 20); }
};

struct vote_outside_own_mask {
  void operator()(thread /*self*/) const { ballot(0b01, true); }
};

std::vector<std::uint32_t> arrival_order(std::uint64_t seed) {
  const emulator::scoped_machine emulated{{.seed = seed}};
  const device gpu = testing::require_device();
  const buffer<std::uint32_t> counter{gpu, 1};
  const buffer<std::uint32_t> arrivals{gpu, 400};
  run_kernel(gpu, {.grid = {4}, .block = {100}}, record_arrival{counter.data(), arrivals.view()});
  return arrivals.read();
}

}  // namespace

TEST_CASE("a seed replays its schedule and another seed differs", "[emu]") {
  CHECK(testing::matches(arrival_order(5), arrival_order(5)));
  CHECK_FALSE(testing::matches(arrival_order(5), arrival_order(6)));
}

TEST_CASE("a deadlock is reported with who waits where, and the machine recovers",
          "[emu][mutant]") {
  const emulator::scoped_machine emulated{{.seed = 811}};
  const device gpu = testing::require_device();
  for (const char* part : {"deadlock", "split_between_barriers", "block barrier at scheduling.cu:",
                           "wave barrier at scheduling.cu:", "(7 threads", "CROSSWAVE_SEED=811"}) {
    check_throws(failure::timed_out, part,
                 [&] { run_kernel(gpu, {.grid = {1}, .block = {8}}, split_between_barriers{}); });
  }
  CHECK_NOTHROW(probe(gpu));
}

TEST_CASE("an unbounded poll is reported as a livelock", "[emu][mutant]") {
  const device gpu = testing::require_device();
  const buffer<std::uint32_t> flag{gpu, 1};
  check_throws(failure::timed_out, "livelock",
               [&] { run_kernel(gpu, {}, poll_for_ever{flag.data()}); });
}

TEST_CASE("a lock within one wave works only with independent lanes", "[emu][mutant]") {
  const testing::without_checker unchecked;
  const lane_policy lanes = GENERATE(lane_policy::independent, lane_policy::lockstep);
  const emulator::scoped_machine emulated{{.lanes = lanes}};
  const device gpu = testing::require_device();
  const buffer<std::uint32_t> words{gpu, 2};
  run_kernel(gpu, {.grid = {1}, .block = {32}},
             count_under_lock{words.data(), words.data() + 1, gpu.spin_limit_of()});
  CHECK(words.read()[1] == (lanes == lane_policy::independent ? 32U : 1U));
}

TEST_CASE("no extra block is admitted to rescue a stuck kernel", "[emu][mutant]") {
  const testing::without_checker unchecked;
  const device gpu = testing::require_device();
  const auto fitting = static_cast<std::uint32_t>(resident_blocks<wait_for_last_block>(gpu, 1));
  const std::uint32_t blocks = fitting + GENERATE(0U, 1U);
  const buffer<std::uint32_t> words{gpu, 2};
  run_kernel(gpu, {.grid = {blocks}, .block = {1}},
             wait_for_last_block{words.data(), words.data() + 1, gpu.spin_limit_of()});
  CHECK((words.read()[1] > 0) == (blocks > fitting));
}

TEST_CASE("active lanes are grouped by call site", "[emu]") {
  const unsigned width = GENERATE(32U, 64U);
  const lane_policy lanes = GENERATE(lane_policy::independent, lane_policy::lockstep);
  const emulator::scoped_machine emulated{{.wave_width = width, .lanes = lanes}};
  const device gpu = testing::require_device();
  const buffer<lane_mask> masks{gpu, 128};
  run_kernel(gpu, {.grid = {1}, .block = {128}}, record_active_lanes{masks.view()});
  CHECK(testing::matches(masks.read(), [&](std::size_t i) {
    return i % 4 < 2 ? (lane_mask{0x1111111111111111} << i % 4) & first_lanes(width) : 0;
  }));
}

TEST_CASE("a wave operation with a wrong mask is a fault", "[emu][mutant]") {
  const device gpu = testing::require_device();
  const launch_shape shape{.grid = {1}, .block = {4}};
  check_throws(failure::device_fault, "shuffles from lane 20",
               [&] { run_kernel(gpu, shape, shuffle_from_absent_lane{}); });
  check_throws(failure::device_fault, "outside its own mask",
               [&] { run_kernel(gpu, shape, vote_outside_own_mask{}); });
}

}  // namespace crosswave::unit

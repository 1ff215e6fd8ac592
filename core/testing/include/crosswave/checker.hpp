// Steering the emulator's race and misuse checker from a test. On a GPU none of this has any
// effect, so the same test runs everywhere.
#pragma once

#include <catch2/catch_message.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// Runs the rest of the test case once for each of `count` seeds, at both wave widths and with both
// lane policies, and stops at the first failure. Put it before any device or buffer.
//
// The seeds start at CROSSWAVE_SEED. CROSSWAVE_SEEDS replaces `count`, and CROSSWAVE_EMU_WAVE and
// CROSSWAVE_EMU_LANES each fix their choice. On a GPU the test case runs once.
#define CROSSWAVE_TRY_SEEDS(count)                                 \
  const ::crosswave::testing::scoped_schedule crosswave_schedule { \
    GENERATE_COPY(::crosswave::testing::schedules(count))          \
  }

namespace crosswave::testing {

// Switches the checker on or off while it lives. Finish all streams before it begins and before it
// ends: work that is in flight at either moment goes unchecked, with whatever is queued beside it.
class scoped_checking {
 public:
  explicit scoped_checking(bool on);
  scoped_checking(const scoped_checking&) = delete;
  scoped_checking& operator=(const scoped_checking&) = delete;
  ~scoped_checking();

 private:
  bool previous_;
};

// For a test whose kernels race on purpose: `const testing::without_checker racy;`.
struct without_checker : scoped_checking {
  without_checker() : scoped_checking{false} {}
};

// Environment variables, with their values.
using schedule = std::vector<std::pair<const char*, std::string>>;

Catch::Generators::GeneratorWrapper<schedule> schedules(std::uint64_t seeds);

// While it lives, the variables are set, the machine is a fresh one and failures name the schedule.
class scoped_schedule {
 public:
  explicit scoped_schedule(const schedule& chosen);

 private:
  std::vector<std::shared_ptr<void>> variables_;
  std::shared_ptr<void> machine_;
  std::optional<Catch::ScopedMessage> replay_;
};

}  // namespace crosswave::testing

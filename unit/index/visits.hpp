// Who visited which element: recorded by a kernel, and checked against formulas of the host's own.
#pragma once

#include <crosswave/backend/random.hpp>
#include <crosswave/index_strategy.hpp>
#include <crosswave/machine.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace crosswave::unit {

// Tells threads apart by their coordinates, so that the ranks under test play no part.
constexpr std::uint64_t mark_of(extent3 block, extent3 index) {
  const auto packed = [](extent3 at) {
    return std::uint64_t{at.x} << 32U | std::uint64_t{at.y} << 16U | at.z;
  };
  return scramble(scramble(packed(block) + 1) + packed(index));
}

struct element_visits {
  std::uint64_t count;
  std::uint64_t marks;  // the sum of its visitors' marks
};

// Elements that are recorded one by one. It may start below 0 and end above the last element, which
// makes guard zones.
struct index_window {
  std::int64_t first;
  std::uint64_t size;
};

struct index_trial {
  index_strategy strategy;
  launch_shape shape;
  std::uint64_t elements;
  index_window window{-guard, elements + 2 * guard};

  static constexpr std::int64_t guard = 1024;
};

struct visit_log {
  std::vector<element_visits> window;
  std::uint64_t elsewhere = 0;  // visits outside the window
};

enum class index_flaw : std::uint8_t {
  none,
  even_tiles,    // drops the remainder
  one_too_many,  // ends at <= instead of <
  half_step,     // so that threads overlap
  y_fastest,     // ranks threads along y first
  narrow_ranks,  // cuts ranks to 32 bits
};

// With the strategy as a constant of the kernel.
visit_log record_visits(const device& gpu, const index_trial& trial);

// With the strategy as an argument of the kernel.
visit_log record_selected_visits(const device& gpu, const index_trial& trial,
                                 index_flaw flaw = index_flaw::none);

// The first thing that is wrong with the log; empty if nothing is.
std::string diagnose(const index_trial& trial, const visit_log& log);

std::string describe(const index_trial& trial);

}  // namespace crosswave::unit

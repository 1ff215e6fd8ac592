// Bugs that people really write, each beside its corrected twin. A template argument chooses
// between the two programs, and each returns whether its answer came out right.
#pragma once

#include <crosswave/machine.hpp>

#include <cstdint>
#include <string_view>
#include <vector>

namespace crosswave::unit::gallery {

// Where the bug is one. Elsewhere the buggy program is correct, and must not be blamed.
enum class habitat : std::uint8_t { everywhere, wide_waves, lockstep };

// Why the buggy program is kept off a single real GPU.
enum class hazard : std::uint8_t { none, can_hang, needs_peer };

struct bug {
  using program = bool (*)(const device& gpu);

  std::string_view name;
  program buggy;
  program fixed;
  std::string_view diagnosis;
  unsigned locations = 2;  // how many source lines the report must name
  habitat shows = habitat::everywhere;
  hazard risk = hazard::none;
};

std::vector<bug> hand_off_bugs();
std::vector<bug> block_bugs();
std::vector<bug> wave_bugs();
std::vector<bug> waiting_bugs();
std::vector<bug> host_bugs();

std::vector<bug> bugs_with(std::initializer_list<hazard> risks);

using word = std::uint32_t;

// 1 to `count`.
std::vector<word> counting(word count);

constexpr word sum_up_to(word last) { return last * (last + 1) / 2; }

}  // namespace crosswave::unit::gallery

// Runs a part of the atomics matrix as a test.
#pragma once

#include <crosswave/atomics/driver.hpp>

#include <functional>
#include <vector>

namespace crosswave::unit {

inline const std::vector<atomics::pattern> contended_patterns{
    atomics::pattern::same_address, atomics::pattern::adjacent, atomics::pattern::scattered};
inline const std::vector<atomics::pattern> all_patterns{
    atomics::pattern::edge_pairs, atomics::pattern::same_address, atomics::pattern::adjacent,
    atomics::pattern::scattered};

// Every combination of these that exists.
struct matrix_part {
  std::vector<atomic_op> ops{};
  scope reach = scope::device;
  atomics::arrangement who = atomics::arrangement::one_kernel;
  std::vector<atomics::pattern> patterns = all_patterns;
  std::vector<atomic_form> forms{atomic_form::classic, atomic_form::scoped};
  std::vector<cell_place> places{atomics::all_places.begin(), atomics::all_places.end()};
  atomics::compilation code = atomics::compilation::general;
  std::vector<std::uint32_t> block_sizes{0};
};

// Checks each promised cell. Skips, naming what is missing, if there is none. At the end of the run
// a summary counts the cells that passed, that used a stand-in, and that were skipped.
void check_matrix(value_type type, const matrix_part& part);

// Lends `use` the driver for the test's device, or for two peers. Skips if there are none.
void with_driver(atomics::arrangement who, const std::function<void(atomics::driver&)>& use);

}  // namespace crosswave::unit

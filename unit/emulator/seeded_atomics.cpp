// The atomics driver and the litmus programs under the checker, over many schedules.
#include "litmus/litmus.hpp"

#include <crosswave/atomics/driver.hpp>
#include <crosswave/checker.hpp>
#include <crosswave/testing.hpp>

namespace crosswave::unit {

TEST_CASE("many seeds - a system-scope atomics test fails with device scope",
          "[emu][seeds][atomics][multigpu][mutant]") {
  CROSSWAVE_TRY_SEEDS(2);
  const testing::scoped_checking checked{true};
  const auto [first, second] = testing::require_peers();
  atomics::driver driver{{first, second}};
  const auto run_at = [&](scope reach) {
    const atomics::trial asked{{atomic_op::max, value_type::int32, reach},
                               memory::pinned,
                               atomics::pattern::same_address,
                               atomics::arrangement::peers};
    return name_of(driver.run(asked, testing::seed()).outcome);
  };
  CHECK(run_at(scope::system) == "passed");
  testing::check_throws(failure::device_fault, "scope too narrow", [&] { run_at(scope::device); });
}

TEST_CASE("many seeds - the litmus programs draw no report", "[emu][seeds][litmus][multigpu]") {
  using namespace litmus;
  const stage where = GENERATE(stage::one_wave, stage::one_block, stage::one_gpu, stage::host_even,
                               stage::host_odd, stage::peers);
  CROSSWAVE_TRY_SEEDS(1);
  const testing::scoped_checking checked{true};
  const auto [first, second] = testing::require_peers();
  runner programs{where == stage::peers ? std::vector{first, second} : std::vector{first}, where,
                  scope_of(where) == scope::system ? memory::pinned : memory::device};
  for (const shape test : {shape::message_passing, shape::store_buffering, shape::load_buffering,
                           shape::read_coherence, shape::independent_reads}) {
    for (const strength ordering :
         {strength::release_acquire, strength::acq_rel, strength::seq_cst, strength::fences}) {
      // Every kind of read-modify-write is the same to the checker.
      for (const atomic_op flag : {atomic_op::store, atomic_op::exchange}) {
        const program code{test, flag, ordering};
        if (code.exists() && (!has_host(where) || ordering != strength::fences)) {
          CAPTURE(where, test, ordering, flag);
          const tally found = programs.run(code, 1, testing::seed());
          CHECK((found.instances > 0 && found.weak == 0 && found.garbled == 0));
        }
      }
    }
  }
}

}  // namespace crosswave::unit

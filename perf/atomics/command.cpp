#include "cli/command.hpp"

#include "conformance.hpp"
#include "rates.hpp"

#include <algorithm>

namespace crosswave::cli {
namespace {

command_output run_atomics(const common_options& options) {
  const machine selected;
  command_output produced{
      {describe_environment(selected), perf::survey_atomics(selected, options.timeout)}, ""};
  std::vector<result>& results = produced.contents.results;
  produced.text = heading_text(produced.contents.environment) + '\n' + perf::survey_text(results);
  if (std::ranges::count(results, status::timed_out, &result::outcome) == 0) {
    results.push_back(perf::measure_rates(selected[0], options.timeout));
    produced.text += '\n' + perf::rates_text(results.back());
  }
  return produced;
}

const command atomics_command{
    "atomics", "Atomics: promised against observed, and operations a second", run_atomics};

}  // namespace
}  // namespace crosswave::cli

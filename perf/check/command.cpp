// `crosswave check`: the correctness suites and the bandwidth cases, in one summary.
#include "cli/command.hpp"

#include "bandwidth/arguments.hpp"
#include "cli/required_tags.hpp"

#include <crosswave/result_file.hpp>
#include <crosswave/text_table.hpp>

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <thread>

namespace crosswave::check {
namespace {

// The child's exit status and its results must tell the same story.
std::vector<result> results_of_suites(const std::filesystem::path& file, int ending) {
  const auto trouble = [](status outcome, const std::string& reason) {
    return result{"crosswave-tests", outcome, reason};
  };
  if (!WIFEXITED(ending)) {
    return {trouble(status::wrong, fmt::format("the suites died of signal {}", WTERMSIG(ending)))};
  }
  std::vector<result> found;
  try {
    found = read_report(file).results;
  } catch (const error& problem) {
    return {
        trouble(status::not_run, fmt::format("the suites left no results: {}", problem.what()))};
  }
  if (found.empty() || WEXITSTATUS(ending) != exit_status_of(found)) {
    found.push_back(
        trouble(status::not_run, fmt::format("the suites exited with status {} after {} cases",
                                             WEXITSTATUS(ending), found.size())));
  }
  return found;
}

// The suites are in crosswave-tests, which stands beside this program.
std::vector<result> run_suites(seconds timeout) {
  std::string folder = std::filesystem::temp_directory_path() / "crosswave-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) {
    throw error{failure::setup, fmt::format("cannot create {}: {}", folder, std::strerror(errno))};
  }
  const std::shared_ptr<void> remover{nullptr, [&](void* /*nothing*/) {
                                        std::error_code ignored;
                                        std::filesystem::remove_all(folder, ignored);
                                      }};
  const std::string file = folder + "/suites.json";
  std::string program =
      std::filesystem::canonical("/proc/self/exe").replace_filename("crosswave-tests");
  std::string filter = "~[bandwidth]~[latency]~[perf]~[full]~[multinode]~[emu]~[core]";
  std::string quiet = "--out=/dev/null";
  std::string results = "--results=" + file;
  const std::array arguments{program.data(), filter.data(), quiet.data(), results.data(),
                             static_cast<char*>(nullptr)};
  pid_t child = 0;
  if (const int problem =
          posix_spawn(&child, program.c_str(), nullptr, nullptr, arguments.data(), environ)) {
    return {{"crosswave-tests", status::not_run,
             fmt::format("cannot start {}: {}", program, std::strerror(problem))}};
  }
  int ending = 0;
  const auto deadline = std::chrono::steady_clock::now() + 10 * timeout;
  while (waitpid(child, &ending, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() > deadline) {
      kill(child, SIGKILL);
      return {{"crosswave-tests", status::timed_out, "the suites did not end"}};
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{2});
  }
  return results_of_suites(file, ending);
}

std::string summary_text(const report& checked) {
  std::map<std::string, std::map<status, std::size_t>> counts;
  std::map<std::string, std::size_t> skips;
  std::string troubles;
  for (const result& each : checked.results) {
    ++counts[each.tags.empty() ? each.name : each.tags.front()]
            [std::min(each.outcome, status::not_run)];
    if (each.outcome == status::skipped) {
      ++skips[each.reason];
    } else if (each.outcome != status::passed) {
      troubles += fmt::format("{}: {}: {}\n", each.name, name_of(each.outcome), each.reason);
    }
  }
  constexpr std::array verdicts{"PASSED", "FAILED", "", "COULD NOT RUN"};
  std::vector<table_row> rows{{"", "passed", "skipped", "other"}};
  for (auto& [suite, count] : counts) {
    rows.push_back({suite, std::to_string(count[status::passed]),
                    std::to_string(count[status::skipped]),
                    std::to_string(count[status::not_run])});
  }
  std::string text = fmt::format(
      "{}\n{}\n{}{}", verdicts.at(static_cast<std::size_t>(exit_status_of(checked.results))),
      cli::heading_text(checked.environment), table_text(rows), troubles);
  for (const auto& [reason, count] : skips) {
    text += fmt::format("{} skipped: {}\n", count, reason);
  }
  return text;
}

cli::required_tags required;

cli::command_output run_check(const cli::common_options& common) {
  const cluster devices;
  report checked{devices.description(), run_suites(common.timeout)};
  bandwidth::runner measuring{
      devices, {.how = {.timeout = common.timeout}, .progress = bandwidth::show_progress}};
  for (const bandwidth::bandwidth_case* row : bandwidth::default_cases()) {
    checked.results.push_back(measuring.run(*row));
  }
  required.enforce(checked.results);
  return {checked, summary_text(checked)};
}

const cli::command check_command{"check", "One verdict for the machine", run_check,
                                 [](CLI::App& parser) { required.add_flag(parser); }};

}  // namespace
}  // namespace crosswave::check

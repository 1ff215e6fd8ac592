#include "ctest_script.hpp"

#include <catch2/catch_test_case_info.hpp>
#include <catch2/internal/catch_test_case_registry_impl.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

namespace crosswave::testing {
namespace {

// Empty in a build without MPI.
constexpr std::string_view launcher = CROSSWAVE_LAUNCHER;

struct entry {
  std::vector<std::string> filters;
  std::set<std::string> labels;
};

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) {
      result += '\\';
    }
    result += letter;
  }
  return result;
}

std::string cmake_string(std::string_view text) { return '"' + escaped(text, "\\\"$") + '"'; }

// The number keeps apart names that differ only in punctuation.
std::string junit_file_name(std::string name, std::size_t number) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return fmt::format("{}.{}.xml", name.substr(0, 200), number);
}

std::string properties_of(const entry& test) {
  const auto tagged = [&](const char* tag) { return test.labels.contains(tag); };
  std::string properties =
      fmt::format("SKIP_RETURN_CODE {} TIMEOUT 600 LABELS {}", ctest_skip_status,
                  cmake_string(fmt::format("{}", fmt::join(test.labels, ";"))));
  if (tagged("bandwidth") || tagged("latency") || tagged("perf") || tagged("multinode")) {
    properties += " RUN_SERIAL TRUE";
  } else if (!tagged("multigpu")) {
    properties += " RESOURCE_GROUPS gpus:1";
  }
  return properties;
}

}  // namespace

std::string ctest_script(const Catch::Config& config, const std::filesystem::path& junit_folder) {
  std::map<std::string, entry> entries;
  for (const Catch::TestCaseHandle& handle : Catch::getAllTestCasesSorted(config)) {
    const Catch::TestCaseInfo& test = handle.getTestCaseInfo();
    if (test.isHidden()) {
      continue;
    }
    entry& group = entries[test.name.substr(0, test.name.find(" - "))];
    group.filters.push_back(escaped(test.name, "\\,[]~\"*"));
    for (const Catch::Tag& tag : test.tags) {
      group.labels.emplace(tag.original);
    }
  }

  const std::string program = cmake_string(std::filesystem::canonical("/proc/self/exe").string());
  std::string script =
      fmt::format("file(MAKE_DIRECTORY {})\n", cmake_string(junit_folder.string()));
  std::size_t number = 0;
  for (const auto& [name, test] : entries) {
    const std::filesystem::path junit = junit_folder / junit_file_name(name, ++number);
    const std::string run = fmt::format(
        "{} {} --skip-status {}", program,
        cmake_string(fmt::format("{}", fmt::join(test.filters, ","))), ctest_skip_status);
    std::string command = fmt::format("{} --reporter console --reporter {}", run,
                                      cmake_string("junit::out=" + junit.string()));
    // [programs] cases start the launcher themselves.
    if (test.labels.contains("multinode") && !test.labels.contains("programs") &&
        !launcher.empty()) {
      command = fmt::format("env {} {} -n 1 {} : -n 1 {} --out /dev/null",
                            CROSSWAVE_LAUNCHER_ENVIRONMENT, cmake_string(launcher), command, run);
    }
    script += fmt::format("add_test({0} {1})\nset_tests_properties({0} PROPERTIES {2})\n",
                          cmake_string(name), command, properties_of(test));
  }
  return script;
}

}  // namespace crosswave::testing

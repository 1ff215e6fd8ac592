#pragma once

#include <catch2/catch_config.hpp>

#include <filesystem>
#include <string>

namespace crosswave::testing {

// What an entry exits with if any of its cases skipped and none failed.
inline constexpr int ctest_skip_status = 77;

// CMake code that adds this program's cases to ctest. The types of a TEMPLATE_TEST_CASE share an
// entry, since each process pays to start the GPU runtime; each type is still a case of its own
// in the entry's JUnit file, in `junit_folder`.
std::string ctest_script(const Catch::Config& config, const std::filesystem::path& junit_folder);

}  // namespace crosswave::testing

// The result file: JSON, described in docs/results.md.
#pragma once

#include <crosswave/result.hpp>

#include <filesystem>
#include <string>
#include <string_view>

namespace crosswave {

inline constexpr int result_format = 1;

std::string to_json(const report& contents);

// Throws failure::bad_input, naming the cause.
report report_from_json(std::string_view text);
report read_report(const std::filesystem::path& file);

// Whole or not at all: after a failure, which throws, an earlier file is unchanged.
void write_file(const std::filesystem::path& file, std::string_view contents);

}  // namespace crosswave

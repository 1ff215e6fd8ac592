// Reading settings as people type them: letter case and surrounding white space never matter.
// Everything here throws failure::bad_input with a message that starts with `what`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace crosswave::settings {

// Lower case, without white space around it.
std::string normalized(std::string_view text);

// The normalized value of an environment variable; nothing if it is unset or blank.
std::optional<std::string> variable(const char* name);

// Normalized parts. Empty parts are kept, so that "0,,1" can be refused.
std::vector<std::string> split(std::string_view text, char separator);

std::uint64_t whole_number(std::string_view what, std::string_view text, std::uint64_t least,
                           std::uint64_t most);

double real_number(std::string_view what, std::string_view text, double least, double most);

// An environment variable that holds 1 or 0; unset counts as 0.
bool flag(const char* name);

// CROSSWAVE_SEED, or 1.
std::uint64_t seed();

}  // namespace crosswave::settings

#include <crosswave/backend/error.hpp>
#include <crosswave/backend/settings.hpp>

#include <fmt/format.h>

#include <cctype>
#include <charconv>
#include <cstdlib>
#include <limits>

namespace crosswave::settings {
namespace {

template <class Number>
Number number_between(std::string_view what, std::string_view kind, std::string_view text,
                      Number least, Number most) {
  const std::string digits = normalized(text);
  const char* const end = digits.data() + digits.size();
  Number value{};
  const auto [stop, problem] = std::from_chars(digits.data(), end, value);
  const bool in_range = value >= least && value <= most;  // false for NaN too
  if (problem != std::errc{} || stop != end || !in_range) {
    throw error{failure::bad_input,
                fmt::format("{}: '{}' is not a {} from {} to {}", what, digits, kind, least, most)};
  }
  return value;
}

}  // namespace

std::string normalized(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) {
    return {};
  }
  std::string result{text.substr(first, text.find_last_not_of(blanks) - first + 1)};
  for (char& letter : result) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return result;
}

std::optional<std::string> variable(const char* name) {
  const char* const raw = std::getenv(name);
  std::string value = normalized(raw == nullptr ? "" : raw);
  return value.empty() ? std::nullopt : std::optional{std::move(value)};
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.push_back(normalized(text.substr(0, end)));
  }
  return parts;
}

std::uint64_t whole_number(std::string_view what, std::string_view text, std::uint64_t least,
                           std::uint64_t most) {
  return number_between(what, "whole number", text, least, most);
}

double real_number(std::string_view what, std::string_view text, double least, double most) {
  return number_between(what, "number", text, least, most);
}

bool flag(const char* name) { return whole_number(name, variable(name).value_or("0"), 0, 1) == 1; }

std::uint64_t seed() {
  constexpr const char* name = "CROSSWAVE_SEED";
  return whole_number(name, variable(name).value_or("1"), 0,
                      std::numeric_limits<std::uint64_t>::max());
}

}  // namespace crosswave::settings

#pragma once

#include <crosswave/backend/host.hpp>
#include <crosswave/backend/settings.hpp>

#include <CLI/CLI.hpp>

namespace crosswave::cli {

inline void add_timeout_flag(CLI::App& parser, seconds& timeout) {
  const auto set = [&timeout](const std::string& text) {
    timeout = seconds{settings::real_number("--timeout", text, 0.001, 86'400)};
  };
  parser
      .add_option_function<std::string>("--timeout", set,
                                        "The longest that one step may take (default 60)")
      ->type_name("SECONDS");
}

}  // namespace crosswave::cli

// Shows that each order and scope of a structure is needed: weakened alone, it draws a report.
#pragma once

#include "script.hpp"

#include <string>

namespace crosswave::unit {

struct weakening {
  std::string name;
  void (*run)();  // checks its own answer, if it gets that far
  std::string diagnosis;
};

// Declares `name`: `Base` with one member replaced.
#define CROSSWAVE_WEAKENED(name, Base, member, value) \
  struct name : Base {                                \
    static constexpr auto member = value;             \
  }

inline void check_diagnosis(const weakening& row) {
  const testing::scoped_checking checked{true};
  const auto thrown = testing::error_from(row.run);
  CAPTURE(row.name);
  CHECK(diagnosis_in(thrown ? thrown->what() : "") == row.diagnosis);
}

}  // namespace crosswave::unit

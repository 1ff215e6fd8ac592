// Every row of the case table, as a Catch2 case.
#include "bandwidth/tests/support.hpp"
#include "bandwidth/text.hpp"
#include "cli/command.hpp"

#include <crosswave/ranks.hpp>

#include <iostream>
#include <list>

namespace crosswave::bandwidth {
namespace {

class row_test final : public Catch::ITestInvoker {
 public:
  explicit row_test(const bandwidth_case& row) : row_{row} {}

  void invoke() const override {
    if (row_.multinode()) {
      ranks::start();
    }
    const cluster devices{testing::require_machine()};
    const result measured = runner{devices, {}}.run(row_);
    if (measured.outcome == status::skipped) {
      SKIP(measured.reason);
    }
    if (ranks::reports()) {
      std::cout << cli::heading_text(devices.description()) << result_text(measured, false);
    }
    if (measured.outcome == status::not_run || measured.outcome == status::timed_out) {
      throw error{measured.outcome == status::not_run ? failure::setup : failure::timed_out,
                  measured.reason};
    }
    INFO(measured.reason);
    CHECK(name_of(measured.outcome) == "passed");
  }

 private:
  const bandwidth_case& row_;
};

bool register_rows() {
  static std::list<std::string> tag_texts;  // Catch2 keeps only references
  for (const bandwidth_case& row : all_cases()) {
    std::string& tags = tag_texts.emplace_back();
    for (const std::string& tag : row.tags()) {
      tags += '[' + tag + ']';
    }
    const Catch::AutoReg registration{Catch::Detail::make_unique<row_test>(row),
                                      CATCH_INTERNAL_LINEINFO,
                                      "",
                                      {{row.name.data(), row.name.size()}, tags}};
  }
  return true;
}

[[maybe_unused]] const bool registered = register_rows();

}  // namespace
}  // namespace crosswave::bandwidth

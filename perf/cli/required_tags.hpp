#pragma once

#include "cli/command.hpp"

#include <string>
#include <vector>

namespace crosswave::cli {

// --require TAG: the operator says that the machine must have what these cases need.
class required_tags {
 public:
  void add_flag(CLI::App& parser);

  // A case with such a tag that skipped anything becomes not_run. A tag that no case has adds a
  // not_run result, since a misspelt requirement must not pass.
  void enforce(std::vector<result>& results) const;

 private:
  std::vector<std::string> tags_;
};

}  // namespace crosswave::cli

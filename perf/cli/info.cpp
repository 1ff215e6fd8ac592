#include "cli/command.hpp"

namespace crosswave::cli {
namespace {

command_output run_info(const common_options& /*options*/) {
  const machine selected;
  report contents{describe_environment(selected)};
  for (const device& gpu : selected.devices()) {
    probe(gpu);
    contents.results.push_back({gpu.id(), status::passed});
  }
  return {contents, heading_text(contents.environment)};
}

const command info{"info", "Devices, links, capabilities and versions", run_info};

}  // namespace
}  // namespace crosswave::cli

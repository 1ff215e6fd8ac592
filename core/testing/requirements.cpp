#include <crosswave/backend/settings.hpp>
#include <crosswave/testing.hpp>

#include <set>

namespace crosswave::testing {
namespace {

// A simulated device can be replaced between tests, but it has no code that could be missing.
device probed(const device& gpu) {
  static std::set<int> passed;
  if (!backend::build().simulated && !passed.contains(gpu.ordinal())) {
    probe(gpu);
    passed.insert(gpu.ordinal());
  }
  return gpu;
}

}  // namespace

machine require_machine() {
  const bool may_skip = settings::flag("CROSSWAVE_ALLOW_NO_DEVICE");
  try {
    return {};
  } catch (const error& problem) {
    if (problem.kind() != failure::no_device) {
      throw;
    }
    if (may_skip) {
      SKIP(problem.what());
    }
    throw error{problem.kind(),
                std::string{problem.what()} + ". Set CROSSWAVE_ALLOW_NO_DEVICE=1 to skip instead"};
  }
}

device require_device() {
  const machine selected = require_machine();
  // ctest passes "id:<the id in the resource file>,slots:1".
  constexpr const char* assignment = "CTEST_RESOURCE_GROUP_0_GPUS";
  if (const auto assigned = settings::variable(assignment)) {
    const std::string id = settings::split(settings::split(*assigned, ',').front(), ':').back();
    return probed(selected.find(assignment, id));
  }
  return probed(selected[0]);
}

std::vector<device> require_devices(std::size_t count) {
  const machine selected = require_machine();
  if (selected.size() < count) {
    SKIP("needs " << count << " devices; found " << selected.size());
  }
  std::vector<device> gpus;
  gpus.reserve(count);
  for (std::size_t position = 0; position < count; ++position) {
    gpus.push_back(probed(selected[position]));
  }
  return gpus;
}

std::pair<device, device> require_peers() {
  const machine selected = require_machine();
  for (const device& second : selected.devices()) {
    for (std::size_t position = 0; position < second.position(); ++position) {
      const device& first = selected[position];
      if (link_between(first, second).access && link_between(second, first).access) {
        enable_peer(first, second);
        enable_peer(second, first);
        return {probed(first), probed(second)};
      }
    }
  }
  SKIP("needs two devices with peer access; devices found: " << selected.size());
  throw error{failure::misuse, "SKIP returned"};
}

void require_shape(const device& gpu, launch_shape shape) {
  if (const auto limit = gpu.forbids(shape)) {
    SKIP(gpu.attributes().name << " forbids the shape: " << *limit);
  }
}

std::uint64_t seed() { return settings::seed(); }

std::optional<error> error_from(const std::function<void()>& action) {
  try {
    action();
    return std::nullopt;
  } catch (const error& thrown) {
    return thrown;
  }
}

void check_throws(failure kind, std::string_view text, const std::function<void()>& action,
                  std::source_location where) {
  const std::optional<error> thrown = error_from(action);
  const std::string message = thrown ? thrown->what() : "nothing was thrown";
  INFO(describe(where) << ": wanted an error with '" << text << "'; got: " << message);
  CHECK((thrown && thrown->kind() == kind && message.find(text) != std::string::npos));
}

}  // namespace crosswave::testing

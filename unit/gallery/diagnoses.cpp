// What the emulator says about each bug.
#include "gallery.hpp"

#include <crosswave/backend/checking.hpp>
#include <crosswave/backend/settings.hpp>
#include <crosswave/checker.hpp>
#include <crosswave/testing.hpp>

#include <catch2/generators/catch_generators_range.hpp>

namespace crosswave::unit::gallery {
namespace {

bool shows_here(const bug& entry, const device& gpu) {
  switch (entry.shows) {
    case habitat::wide_waves:
      return gpu.attributes().wave_width == 64;
    case habitat::lockstep:
      return settings::variable("CROSSWAVE_EMU_LANES") == "lockstep";
    default:
      return true;
  }
}

// Empty if the program ran without a report.
std::string report_on(const bug& entry) {
  const std::shared_ptr<void> machine = backend::fresh_machine();
  const auto thrown = testing::error_from([&] { entry.buggy(testing::require_device()); });
  return thrown ? thrown->what() : "";
}

// Past the first line, which names the host's wait.
unsigned locations_in(std::string_view report) {
  unsigned found = 0;
  for (std::size_t at = report.find('\n'); (at = report.find(".cu:", at)) != std::string::npos;
       ++at) {
    ++found;
  }
  return found;
}

}  // namespace

TEST_CASE("every bug of the gallery gets its diagnosis, the same twice",
          "[gallery][emu][mutant][seeds]") {
  const bug entry =
      GENERATE(from_range(bugs_with({hazard::none, hazard::can_hang, hazard::needs_peer})));
  CROSSWAVE_TRY_SEEDS(20);
  const testing::scoped_checking checked{true};
  const std::string report = report_on(entry);
  CAPTURE(entry.name, entry.diagnosis, report);
  if (!shows_here(entry, testing::require_device())) {
    CHECK(report.empty());
    return;
  }
  const std::string_view heading = std::string_view{report}.substr(0, report.find('\n'));
  CHECK(heading.find(std::string{entry.diagnosis} + ":") != std::string::npos);
  CHECK(locations_in(report) == entry.locations);
  CHECK(report.find("Replay: CROSSWAVE_SEED=" + std::to_string(testing::seed()) + " ") !=
        std::string::npos);
  CHECK(report_on(entry) == report);
}

}  // namespace crosswave::unit::gallery

// Catch2 support: devices for a test, and skips that name what the machine lacks.
#pragma once

#include <crosswave/machine.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

namespace crosswave::testing {

// The selected devices. Without a usable GPU the test fails as not run, or is skipped if
// CROSSWAVE_ALLOW_NO_DEVICE=1.
machine require_machine();

// The device that ctest assigned to this test, or else the first. It has passed probe().
device require_device();

// The first `count` devices, probed. Skips if there are fewer.
std::vector<device> require_devices(std::size_t count);

// The first two devices that can reach each other's memory, with access enabled both ways. Skips
// if there are none.
std::pair<device, device> require_peers();

// Skips, naming the limit, if the device forbids the shape.
void require_shape(const device& gpu, launch_shape shape);

// CROSSWAVE_SEED. A failing test prints it.
std::uint64_t seed();

// What `action` throws; nothing if it returns.
std::optional<error> error_from(const std::function<void()>& action);

// Passes if `action` throws a crosswave::error of this kind whose message holds `text`.
void check_throws(failure kind, std::string_view text, const std::function<void()>& action,
                  std::source_location where = std::source_location::current());

}  // namespace crosswave::testing

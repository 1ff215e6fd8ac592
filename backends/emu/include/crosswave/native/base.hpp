// What host-only code may know of the emulator.
#pragma once

#include <source_location>

#define CROSSWAVE_DEVICE inline
#define CROSSWAVE_HOST_DEVICE inline

namespace crosswave {

// A call site in device code, for reports and for telling diverged lanes apart.
using site = std::source_location;

namespace emulator {
class stream;
struct event;
}  // namespace emulator

namespace native {
using stream = emulator::stream*;
using event = emulator::event*;
}  // namespace native

}  // namespace crosswave

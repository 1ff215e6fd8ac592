// A kernel that two source files use.
#pragma once

#include <crosswave/launch.hpp>

namespace crosswave::unit {

struct idle_kernel {
  CROSSWAVE_DEVICE void operator()(thread /*self*/) const {}
};

backend::kernel_handle idle_kernel_of_other_file();

}  // namespace crosswave::unit

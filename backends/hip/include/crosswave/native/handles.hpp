#pragma once

// Declared as the HIP runtime declares them, so these are hipStream_t and hipEvent_t.
struct ihipStream_t;  // NOLINT(readability-identifier-naming)
struct ihipEvent_t;   // NOLINT(readability-identifier-naming)

namespace crosswave::native {
using stream = ihipStream_t*;
using event = ihipEvent_t*;
}  // namespace crosswave::native

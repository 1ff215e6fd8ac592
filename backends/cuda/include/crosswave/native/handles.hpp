#pragma once

// Declared as the CUDA runtime declares them, so these are cudaStream_t and cudaEvent_t.
struct CUstream_st;  // NOLINT(readability-identifier-naming)
struct CUevent_st;   // NOLINT(readability-identifier-naming)

namespace crosswave::native {
using stream = CUstream_st*;
using event = CUevent_st*;
}  // namespace crosswave::native

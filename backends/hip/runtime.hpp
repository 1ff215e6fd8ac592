// HIP's names for the shared host implementation, and the few places where the vendors differ.
#pragma once

#include <crosswave/backend/attributes.hpp>
#include <crosswave/backend/error.hpp>

#include <hip/hip_runtime_api.h>

#include <array>
#include <cstddef>

#define CROSSWAVE_API(name) hip##name
#define CROSSWAVE_API_PREFIX "hip"

namespace crosswave::vendor {

using properties = hipDeviceProp_t;

inline constexpr auto peer_native_atomics = hipDevP2PAttrNativeAtomicSupported;
inline constexpr auto multiprocessor_count = hipDeviceAttributeMultiprocessorCount;

inline constexpr const char* queue_count_variable = "GPU_MAX_HW_QUEUES";
// The default of 4 would make a GPU take its seven peers in two turns.
inline constexpr int least_queue_count = 12;

// The functions by which an MPI library says that it takes device memory: Open MPI's and MPICH's.
inline constexpr std::array mpi_queries{"MPIX_Query_rocm_support", "MPIX_Query_hip_support"};

inline hipError_t allocate_coherent(void** address, std::size_t bytes) {
  return hipExtMallocWithFlags(address, bytes, hipDeviceMallocFinegrained);
}

// Coherent by request: otherwise HIP_HOST_COHERENT decides, and a kernel might never see a flag.
inline hipError_t allocate_pinned(void** address, std::size_t bytes) {
  return hipHostMalloc(address, bytes,
                       hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent);
}

inline hipError_t free_pinned(void* address) { return hipHostFree(address); }

inline bool means_no_usable_code(hipError_t code) {
  return code == hipErrorNoBinaryForGpu || code == hipErrorInvalidDeviceFunction ||
         code == hipErrorSharedObjectInitFailed || code == hipErrorInvalidKernelFile ||
         code == hipErrorInvalidImage;
}

// ROCm 6 records even "not ready" as the last error.
inline constexpr bool polling_leaves_an_error = true;

inline bool means_device_taken(hipError_t code) { return code == hipErrorContextAlreadyInUse; }

// Fills in what the two vendors report differently.
void add_own_attributes(int device, const properties& reported, device_attributes& result);

}  // namespace crosswave::vendor

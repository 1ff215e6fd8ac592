// CUDA's names for the shared host implementation, and the few places where the vendors differ.
#pragma once

#include <crosswave/backend/attributes.hpp>
#include <crosswave/backend/error.hpp>

#include <cuda_runtime_api.h>

#include <array>
#include <cstddef>

#define CROSSWAVE_API(name) cuda##name
#define CROSSWAVE_API_PREFIX "cuda"

namespace crosswave::vendor {

using properties = cudaDeviceProp;

inline constexpr auto peer_native_atomics = cudaDevP2PAttrNativeAtomicSupported;
inline constexpr auto multiprocessor_count = cudaDevAttrMultiProcessorCount;

inline constexpr const char* queue_count_variable = "CUDA_DEVICE_MAX_CONNECTIONS";
inline constexpr int least_queue_count = 8;  // the default

// The functions by which an MPI library says that it takes device memory.
inline constexpr std::array mpi_queries{"MPIX_Query_cuda_support"};

inline cudaError_t allocate_coherent(void** address, std::size_t bytes) {
  return cudaMalloc(address, bytes);
}

inline cudaError_t allocate_pinned(void** address, std::size_t bytes) {
  return cudaHostAlloc(address, bytes, cudaHostAllocPortable | cudaHostAllocMapped);
}

inline cudaError_t free_pinned(void* address) { return cudaFreeHost(address); }

inline bool means_no_usable_code(cudaError_t code) {
  return code == cudaErrorNoKernelImageForDevice || code == cudaErrorInvalidDeviceFunction ||
         code == cudaErrorUnsupportedPtxVersion;
}

inline constexpr bool polling_leaves_an_error = false;

inline bool means_device_taken(cudaError_t code) { return code == cudaErrorDevicesUnavailable; }

// Fills in what the two vendors report differently.
void add_own_attributes(int device, const properties& reported, device_attributes& result);

}  // namespace crosswave::vendor

// Fabric memory and multicast objects. They exist only in the driver API, whose entry points come
// through the runtime so that programs start without libcuda.
#include "fabric.hpp"

#include "call.hpp"

#include <crosswave/backend/error.hpp>

#include <cuda.h>
#include <fmt/format.h>

#include <algorithm>

namespace crosswave {
namespace {

using backend::memory_token;
using handle = CUmemGenericAllocationHandle;
using owned_handle = std::shared_ptr<const handle>;

static_assert(sizeof(CUmemFabricHandle) == sizeof(memory_token::handle));

// None of the functions used here has changed its signature since fabric handles came.
constexpr unsigned driver_version_needed = 12040;

template <class Function>
Function* driver_function(const char* name) noexcept {
  void* address = nullptr;
  cudaDriverEntryPointQueryResult found{};
#if CUDART_VERSION >= 12050
  const cudaError_t code = cudaGetDriverEntryPointByVersion(name, &address, driver_version_needed,
                                                            cudaEnableDefault, &found);
#else
  const cudaError_t code = cudaGetDriverEntryPoint(name, &address, cudaEnableDefault, &found);
#endif
  return code == cudaSuccess ? reinterpret_cast<Function*>(address) : nullptr;
}

template <class Function, class... Arguments>
CUresult try_driver(const char* name, Arguments... arguments) noexcept {
  auto* const function = driver_function<Function>(name);
  return function != nullptr ? function(arguments...) : CUDA_ERROR_NOT_SUPPORTED;
}

#define CROSSWAVE_TRY_DRIVER(name, ...) try_driver<decltype(name)>(#name, __VA_ARGS__)
#define CROSSWAVE_DRIVER(name, ...) check_driver(CROSSWAVE_TRY_DRIVER(name, __VA_ARGS__), #name)

void check_driver(CUresult code, std::string_view call) {
  if (code != CUDA_SUCCESS) {
    const char* name = nullptr;
    CROSSWAVE_TRY_DRIVER(cuGetErrorName, code, &name);
    throw error{code == CUDA_ERROR_OUT_OF_MEMORY ? failure::out_of_memory : failure::setup,
                fmt::format("{}: {}", call, name != nullptr ? name : std::to_string(code))};
  }
}

CUdevice driver_device(int device) {
  vendor::select(device);  // also makes its primary context current
  CUdevice result{};
  CROSSWAVE_DRIVER(cuDeviceGet, &result, device);
  return result;
}

bool has(int device, CUdevice_attribute attribute) {
  int value = 0;
  return CROSSWAVE_TRY_DRIVER(cuDeviceGetAttribute, &value, attribute, driver_device(device)) ==
             CUDA_SUCCESS &&
         value != 0;
}

owned_handle own(handle created) {
  return {new handle{created}, [](const handle* owned) {
            CROSSWAVE_TRY_DRIVER(cuMemRelease, *owned);
            delete owned;
          }};
}

memory_token export_handle(handle exported, std::size_t bytes) {
  memory_token token{.bytes = bytes, .via = backend::sharing::fabric};
  CROSSWAVE_DRIVER(cuMemExportToShareableHandle, token.handle.data(), exported,
                   CU_MEM_HANDLE_TYPE_FABRIC, 0ULL);
  return token;
}

owned_handle import_handle(memory_token token) {
  handle imported{};
  CROSSWAVE_DRIVER(cuMemImportFromShareableHandle, &imported, token.handle.data(),
                   CU_MEM_HANDLE_TYPE_FABRIC);
  return own(imported);
}

CUmemLocation location_of(int device) {
  CUmemLocation location{};
  location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  location.id = device;
  return location;
}

std::shared_ptr<std::byte> map_for(int device, const owned_handle& memory, std::size_t bytes) {
  // Sizes are multiples of the granularity, so their lowest set bit is an alignment that will do.
  const std::size_t alignment = std::min(bytes & (~bytes + 1), std::size_t{512} << 20U);
  CUdeviceptr start = 0;
  CROSSWAVE_DRIVER(cuMemAddressReserve, &start, bytes, alignment, CUdeviceptr{0}, 0ULL);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's addresses are integers
  const std::shared_ptr<std::byte> address{reinterpret_cast<std::byte*>(start),
                                           [=, keep = memory](std::byte*) {
                                             if (!vendor::has_stuck_work()) {
                                               CROSSWAVE_TRY_DRIVER(cuMemUnmap, start, bytes);
                                               CROSSWAVE_TRY_DRIVER(cuMemAddressFree, start, bytes);
                                             }
                                           }};
  CROSSWAVE_DRIVER(cuMemMap, start, bytes, std::size_t{0}, *memory, 0ULL);
  const CUmemAccessDesc access{location_of(device), CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CROSSWAVE_DRIVER(cuMemSetAccess, start, bytes, &access, std::size_t{1});
  return address;
}

CUmulticastObjectProp multicast_properties(std::size_t bytes, unsigned members) {
  CUmulticastObjectProp properties{};
  properties.numDevices = members;
  properties.size = bytes;
  properties.handleTypes = CU_MEM_HANDLE_TYPE_FABRIC;
  return properties;
}

}  // namespace

backend::shared_memory vendor::allocate_on_fabric(int device, std::size_t bytes) {
  const bool can_multicast = has(device, CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED);
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.requestedHandleTypes = CU_MEM_HANDLE_TYPE_FABRIC;
  properties.location = location_of(device);

  std::size_t granularity = 0;
  CROSSWAVE_DRIVER(cuMemGetAllocationGranularity, &granularity, &properties,
                   CU_MEM_ALLOC_GRANULARITY_RECOMMENDED);
  if (can_multicast) {  // so that it can become a replica
    const CUmulticastObjectProp group = multicast_properties(bytes, 2);
    std::size_t least = 0;
    std::size_t fastest = 0;
    CROSSWAVE_DRIVER(cuMulticastGetGranularity, &least, &group, CU_MULTICAST_GRANULARITY_MINIMUM);
    CROSSWAVE_DRIVER(cuMulticastGetGranularity, &fastest, &group,
                     CU_MULTICAST_GRANULARITY_RECOMMENDED);
    granularity = std::max(granularity, bytes >= fastest ? fastest : least);
  }
  const std::size_t rounded = (bytes + granularity - 1) / granularity * granularity;
  handle created{};
  CROSSWAVE_DRIVER(cuMemCreate, &created, rounded, &properties, 0ULL);
  const owned_handle memory = own(created);
  return {map_for(device, memory, rounded), export_handle(created, rounded)};
}

std::shared_ptr<std::byte> vendor::import_from_fabric(int device, const memory_token& token) {
  select(device);
  return map_for(device, import_handle(token), token.bytes);
}

namespace backend {

std::string why_no_fabric(int device) {
  if (!has(device, CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_FABRIC_SUPPORTED)) {
    return "the device does not support fabric memory handles";
  }
  try {
    vendor::allocate_on_fabric(device, 1);
    return {};
  } catch (const error& refused) {
    return fmt::format("fabric memory needs an IMEX channel that this user may open ({})",
                       refused.what());
  }
}

std::string why_no_multicast(int device) {
  return has(device, CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED)
             ? why_no_fabric(device)
             : "the device does not support multicast";
}

// Members are destroyed last to first: unmap, unbind, release.
struct multicast_group::state {
  owned_handle object;
  int device = 0;
  std::shared_ptr<void> binding{};
  std::shared_ptr<std::byte> address{};
};

multicast_group::multicast_group(const memory_token& replica, unsigned members) {
  const CUmulticastObjectProp properties = multicast_properties(replica.bytes, members);
  handle created{};
  CROSSWAVE_DRIVER(cuMulticastCreate, &created, &properties);
  state_ = std::make_shared<state>(state{own(created)});
  token_ = export_handle(created, replica.bytes);
}

multicast_group::multicast_group(const memory_token& group)
    : state_{std::make_shared<state>(state{import_handle(group)})}, token_{group} {}

void multicast_group::join(int device) {
  state_->device = device;
  CROSSWAVE_DRIVER(cuMulticastAddDevice, *state_->object, driver_device(device));
}

void multicast_group::bind(const shared_memory& replica, unsigned /*member*/) {
  const handle object = *state_->object;
  const CUdevice device = driver_device(state_->device);
  const std::size_t bytes = token_.bytes;
  CROSSWAVE_DRIVER(cuMulticastBindAddr, object, std::size_t{0},
                   reinterpret_cast<CUdeviceptr>(replica.address.get()), bytes, 0ULL);
  state_->binding = {replica.address.get(), [=, keep = replica.address](void*) {
                       if (!vendor::has_stuck_work()) {
                         CROSSWAVE_TRY_DRIVER(cuMulticastUnbind, object, device, std::size_t{0},
                                              bytes);
                       }
                     }};
}

std::byte* multicast_group::map() {
  state_->address = map_for(state_->device, state_->object, token_.bytes);
  return state_->address.get();
}

}  // namespace backend
}  // namespace crosswave

#include "call.hpp"

#include <hip/hip_version.h>

#include <cstring>
#include <limits>

namespace crosswave::vendor {
namespace {

int attribute(int device, hipDeviceAttribute_t which) {
  int value = 0;
  CROSSWAVE_CALL(device, DeviceGetAttribute, &value, which, device);
  return value;
}

}  // namespace

void add_own_attributes(int device, const properties& reported, device_attributes& result) {
  // The 16 bytes are already hexadecimal text, as in rocminfo's "GPU-<16 digits>".
  hipUUID uuid{};
  CROSSWAVE_CALL(device, DeviceGetUuid, &uuid, device);
  result.uuid = "GPU-" + std::string{uuid.bytes, strnlen(uuid.bytes, sizeof uuid.bytes)};
  result.architecture = reported.gcnArchName;
  // The dispatch packet holds each dimension's thread count in 32 bits.
  result.max_threads_per_dimension = std::numeric_limits<std::uint32_t>::max();
  result.coherent_device_memory = attribute(device, hipDeviceAttributeFineGrainSupport) != 0;
  // memory_bytes_per_second stays unknown: HIP reports the memory's clock but not how many
  // transfers it makes in one, which differs between HBM2, HBM3 and GDDR6.
#if HIP_VERSION_MAJOR >= 6
  result.clock_hertz =
      static_cast<std::uint64_t>(attribute(device, hipDeviceAttributeWallClockRate)) * 1000;
  result.host_native_atomics = attribute(device, hipDeviceAttributeHostNativeAtomicSupported) != 0;
#else
  // ROCm 5 answers neither. No AMD clock is faster than this, so a wait is never cut short.
  result.clock_hertz = 100'000'000;
#endif
}

}  // namespace crosswave::vendor

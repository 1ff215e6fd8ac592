#include "call.hpp"

#include <fmt/format.h>
#include <hip/hip_version.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <limits>

namespace crosswave::vendor {
namespace {

int attribute(int device, hipDeviceAttribute_t which) {
  int value = 0;
  CROSSWAVE_CALL(device, DeviceGetAttribute, &value, which, device);
  return value;
}

// The 16 bytes are already hexadecimal text, as in rocminfo's "GPU-<16 digits>".
std::string reported_uuid(int device) {
  hipUUID uuid{};
  CROSSWAVE_CALL(device, DeviceGetUuid, &uuid, device);
  return "GPU-" + std::string{uuid.bytes, strnlen(uuid.bytes, sizeof uuid.bytes)};
}

// A GPU without a UUID reports "XX", and the partitions of one GPU may share theirs. Equal UUIDs
// would make different devices count as aliases.
std::string unique_uuid(int device, const std::string& pci) {
  std::string uuid = reported_uuid(device);
  if (uuid == "GPU-XX") {
    return fmt::format("{}-{:x}-{}", uuid, static_cast<unsigned>(gethostid()), pci);
  }
  for (int other = 0; other < device; ++other) {
    if (reported_uuid(other) == uuid) {
      return fmt::format("{}-{}", uuid, device);
    }
  }
  return uuid;
}

// HIP reports only the L2 cache. These are the largest Infinity Caches of each family.
std::uint64_t largest_infinity_cache(std::string_view architecture) {
  if (architecture.starts_with("gfx94") || architecture.starts_with("gfx95")) {
    return std::uint64_t{256} << 20U;
  }
  return architecture.starts_with("gfx1") && !architecture.starts_with("gfx101")
             ? std::uint64_t{128} << 20U
             : 0;
}

}  // namespace

void add_own_attributes(int device, const properties& reported, device_attributes& result) {
  result.uuid = unique_uuid(device, result.pci);
  result.cache_bytes = std::max(result.cache_bytes, largest_infinity_cache(reported.gcnArchName));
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

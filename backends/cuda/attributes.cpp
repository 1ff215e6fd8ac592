#include "call.hpp"

#include <fmt/format.h>

#include <limits>

namespace crosswave::vendor {
namespace {

// As nvidia-smi prints it.
std::string uuid_text(const cudaUUID_t& uuid) {
  std::string text = "GPU";
  for (std::size_t i = 0; i < sizeof uuid.bytes; ++i) {
    const bool opens_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
    text +=
        fmt::format("{}{:02x}", opens_group ? "-" : "", static_cast<unsigned char>(uuid.bytes[i]));
  }
  return text;
}

}  // namespace

void add_own_attributes(int device, const properties& reported, device_attributes& result) {
  int memory_kilohertz = 0;
  CROSSWAVE_CALL(device, DeviceGetAttribute, &memory_kilohertz, cudaDevAttrMemoryClockRate, device);
  constexpr double transfers_per_clock = 2;
  result.memory_bytes_per_second =
      transfers_per_clock * memory_kilohertz * 1e3 * reported.memoryBusWidth / 8;
  result.uuid = uuid_text(reported.uuid);
  result.architecture = fmt::format("sm_{}{}", reported.major, reported.minor);
  result.max_threads_per_dimension = std::numeric_limits<std::uint64_t>::max();
  result.clock_hertz = 1'000'000'000;
  result.coherent_device_memory = true;
  result.host_native_atomics = reported.hostNativeAtomicSupported != 0;
  result.bulk_copy = reported.major >= 9;
}

}  // namespace crosswave::vendor

// Ways to move data that only some devices have: the bulk copy unit and multicast stores.
#pragma once

#include <crosswave/backend/spin.hpp>
#include <crosswave/native/transport.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace crosswave {

// In shared memory. Data passes through it on its way.
struct bulk_stage {
  static constexpr std::uint32_t capacity = 16 * 1024;

  alignas(128) std::array<std::uint64_t, capacity / sizeof(std::uint64_t)> words;
  std::uint64_t arrival;
};

// One thread's use of the bulk copy unit. Addresses and sizes are multiples of 16.
class bulk_unit {
 public:
  // False where the device, or the code built for it, has no such unit. Then use nothing else here.
  static CROSSWAVE_DEVICE bool exists() { return native::has_bulk_unit(); }

  CROSSWAVE_DEVICE bulk_unit(bulk_stage& stage, spin_limit limit) : stage_{stage}, limit_{limit} {
    native::prepare_bulk(stage.arrival);
  }

  // Fills the start of the stage. False if the data did not arrive within the limit.
  [[nodiscard]] CROSSWAVE_DEVICE bool load(const void* source, std::uint32_t bytes,
                                           site where = site::current()) {
    native::start_bulk_load(stage_.words.data(), source, bytes, stage_.arrival, where);
    const unsigned parity = loads_++ % 2;
    return spin_until([&] { return native::bulk_load_arrived(stage_.arrival, parity); }, limit_,
                      where);
  }

  // Writes out the start of the stage, and returns when the stage can be used again.
  CROSSWAVE_DEVICE void store(void* destination, std::uint32_t bytes,
                              site where = site::current()) {
    native::bulk_store(destination, stage_.words.data(), bytes, where);
  }

 private:
  bulk_stage& stage_;
  spin_limit limit_;
  unsigned loads_ = 0;
};

// Stores to every replica behind an address from multicast_group::map(). Orders nothing.
CROSSWAVE_DEVICE void multicast_store(std::uint32_t& address, std::uint32_t value,
                                      site where = site::current()) {
  native::multicast_store(address, value, where);
}

}  // namespace crosswave

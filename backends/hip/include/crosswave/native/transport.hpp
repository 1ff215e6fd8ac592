// HIP offers neither a bulk copy unit nor multicast, and says so before any of these can run.
#pragma once

#include <crosswave/native/base.hpp>

#include <cstdint>

namespace crosswave::native {

CROSSWAVE_DEVICE bool has_bulk_unit() { return false; }

CROSSWAVE_DEVICE void prepare_bulk(std::uint64_t& /*arrival*/) { __builtin_trap(); }

CROSSWAVE_DEVICE void start_bulk_load(void* /*stage*/, const void* /*source*/,
                                      std::uint32_t /*bytes*/, std::uint64_t& /*arrival*/,
                                      site /*where*/) {
  __builtin_trap();
}

CROSSWAVE_DEVICE bool bulk_load_arrived(std::uint64_t& /*arrival*/, unsigned /*parity*/) {
  __builtin_trap();
}

CROSSWAVE_DEVICE void bulk_store(void* /*destination*/, const void* /*stage*/,
                                 std::uint32_t /*bytes*/, site /*where*/) {
  __builtin_trap();
}

CROSSWAVE_DEVICE void multicast_store(std::uint32_t& /*address*/, std::uint32_t /*value*/,
                                      site /*where*/) {
  __builtin_trap();
}

}  // namespace crosswave::native

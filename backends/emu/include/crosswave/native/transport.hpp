#pragma once

#include <crosswave/native/base.hpp>

#include <cstdint>

namespace crosswave::native {

bool has_bulk_unit();

// An emulated bulk load has arrived when the call that starts it returns.
inline void prepare_bulk(std::uint64_t& /*arrival*/) {}
void start_bulk_load(void* stage, const void* source, std::uint32_t bytes, std::uint64_t& arrival,
                     site where);
inline bool bulk_load_arrived(std::uint64_t& /*arrival*/, unsigned /*parity*/) { return true; }
void bulk_store(void* destination, const void* stage, std::uint32_t bytes, site where);

void multicast_store(std::uint32_t& address, std::uint32_t value, site where);

}  // namespace crosswave::native

// HIP has neither fabric memory nor multicast. Callers ask first, so reaching the rest is a misuse.
#include "fabric.hpp"

#include <crosswave/backend/error.hpp>

namespace crosswave {
namespace {

[[noreturn]] void refuse(const std::string& reason) { throw error{failure::misuse, reason}; }

}  // namespace

namespace backend {

std::string why_no_fabric(int /*device*/) { return "HIP has no fabric memory"; }
std::string why_no_multicast(int /*device*/) { return "HIP has no multicast"; }

// NOLINTBEGIN(readability-convert-member-functions-to-static): the contract makes them members
multicast_group::multicast_group(const memory_token& /*replica*/, unsigned /*members*/) {
  refuse(why_no_multicast(0));
}
multicast_group::multicast_group(const memory_token& /*group*/) { refuse(why_no_multicast(0)); }
void multicast_group::join(int device) { refuse(why_no_multicast(device)); }
void multicast_group::bind(const shared_memory& /*replica*/, unsigned /*member*/) {
  refuse(why_no_multicast(0));
}
std::byte* multicast_group::map() { refuse(why_no_multicast(0)); }
// NOLINTEND(readability-convert-member-functions-to-static)

}  // namespace backend

backend::shared_memory vendor::allocate_on_fabric(int device, std::size_t /*bytes*/) {
  refuse(backend::why_no_fabric(device));
}

std::shared_ptr<std::byte> vendor::import_from_fabric(int device,
                                                      const backend::memory_token& /*token*/) {
  refuse(backend::why_no_fabric(device));
}

}  // namespace crosswave

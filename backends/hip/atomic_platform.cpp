#include "call.hpp"

#include <crosswave/backend/atomic_support.hpp>

namespace crosswave::backend {

void add_atomic_model(int device, int allocating_device, atomic_platform& platform) {
  platform.grained_memory = true;
  if (platform.peer_link && platform.peer_link->access) {
    constexpr std::uint32_t infinity_fabric = 4;  // HSA_AMD_LINK_INFO_TYPE_XGMI
    std::uint32_t type = 0;
    std::uint32_t hops = 0;
    CROSSWAVE_CALL(device, ExtGetLinkTypeAndHopCount, device, allocating_device, &type, &hops);
    platform.peer_link_is_pcie = type != infinity_fabric;
  }
}

// Min and max are a comparison, a comparison that also orders the zeros, or IEEE's minimumNumber,
// depending on the ROCm release and the GPU. Unsafe sums flush on some GPUs.
std::vector<float_rules> documented_float_rules(const atomic_call& call,
                                                const cell_place& /*place*/) {
  if (is_extremum(call.op)) {
    return {{}, {.orders_zeros = true}, {.orders_zeros = true, .replaces_nan = true}};
  }
  if (call.form == atomic_form::unsafe || is_packed(call.type)) {
    return {{}, {.flushes_subnormals = true}};
  }
  return {float_rules{}};
}

}  // namespace crosswave::backend

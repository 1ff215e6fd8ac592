#include "bandwidth/links.hpp"

#include "bandwidth/plan.hpp"

#include <crosswave/placement.hpp>

namespace crosswave::bandwidth {

const link_description& link_catalogue::to_host(int gpu) {
  const auto [known, is_new] = host_links_.try_emplace(gpu);
  if (is_new && devices_.description().build.simulated) {
    known->second = {"emulated host link"};
  } else if (is_new && devices_.local(gpu) != nullptr) {
    known->second = pcie_link_of(devices_.record(gpu).pci).description;
  }
  return known->second;
}

link_description link_catalogue::between(int first, int second) {
  if (first == host || second == host) {
    return to_host(first == host ? second : first);
  }
  const device* const from = devices_.local(first);
  const device* const to = devices_.local(second);
  if (first == second) {
    return {"device memory", from != nullptr ? from->attributes().memory_bytes_per_second : 0};
  }
  if (devices_.same_gpu(first, second)) {
    return {"aliased"};
  }
  if (from == nullptr || to == nullptr) {
    return {};
  }
  return backend::describe_peer_link(from->ordinal(), to->ordinal());
}

}  // namespace crosswave::bandwidth

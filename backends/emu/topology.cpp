#include "machine.hpp"

#include <crosswave/backend/topology.hpp>

namespace crosswave::backend {

link_description describe_peer_link(int /*from*/, int /*to*/) { return {.kind = "emulated link"}; }

std::optional<int> home_of(const void* address) {
  const emulator::region* const found = emulator::the_machine().addresses.find(address);
  return found == nullptr || found->place == emulator::host ? std::nullopt
                                                            : std::optional{found->place};
}

std::string driver_release() { return {}; }

}  // namespace crosswave::backend

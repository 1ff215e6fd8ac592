#include <crosswave/backend/types.hpp>

#include <array>
#include <cstddef>

namespace crosswave {

std::string_view name_of(memory kind) {
  constexpr std::array names{"device", "device-coherent", "pinned", "registered", "managed"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(scope reach) {
  constexpr std::array names{"wave", "block", "device", "system"};
  return names.at(static_cast<std::size_t>(reach));
}

std::string_view name_of(order ordering) {
  constexpr std::array names{"relaxed", "acquire", "release", "acq_rel", "seq_cst"};
  return names.at(static_cast<std::size_t>(ordering));
}

}  // namespace crosswave

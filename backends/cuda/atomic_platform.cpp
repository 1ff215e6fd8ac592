#include <crosswave/backend/atomic_support.hpp>

namespace crosswave::backend {

void add_atomic_model(int /*device*/, int /*allocating_device*/, atomic_platform& platform) {
  platform.grained_memory = false;
}

// PTX: atom.add.f32 flushes subnormals in global memory, and keeps them in shared memory.
std::vector<float_rules> documented_float_rules(const atomic_call& call, const cell_place& place) {
  return {{.flushes_subnormals = call.type == value_type::float32 && place != shared_memory}};
}

}  // namespace crosswave::backend

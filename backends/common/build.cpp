#include <crosswave/backend/host.hpp>

namespace crosswave::backend {

build_attributes build() {
  return {.backend = CROSSWAVE_BACKEND_NAME,
          .simulated = CROSSWAVE_SIMULATED,
          .compiler = CROSSWAVE_COMPILER,
          .architectures = CROSSWAVE_ARCHITECTURES};
}

}  // namespace crosswave::backend

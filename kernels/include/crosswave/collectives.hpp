// Collectives over a symmetric heap: see docs/collectives.md. Only for device code (.cu).
#pragma once

#include <crosswave/collectives/member.hpp>

#include <algorithm>
#include <cstdint>

namespace crosswave::collectives {

// A kernel that makes one call with all its threads: this is how a collective goes on a stream.
template <class Orders = barrier_orders>
struct queued {
  team pes;
  call request;

  CROSSWAVE_DEVICE void operator()(thread self) const {
    member<grid_group, Orders>{pes, self}.run(request);
  }
};

// The launch for queued<>, where `most_blocks` of `block_threads` can be resident for each PE.
constexpr launch_shape queued_shape(const call& request, unsigned pes, std::uint32_t block_threads,
                                    std::uint64_t most_blocks) {
  // Several blocks must count themselves at each barrier, which costs as much as a few batches.
  constexpr std::uint64_t most_batches_alone = 4;
  const std::uint64_t batch_bytes = std::uint64_t{block_threads} * packs_in_flight * pack_bytes;
  const std::uint64_t batches = (request.bytes(pes) + batch_bytes - 1) / batch_bytes;
  const bool alone = !moves_data(request.what) || batches <= most_batches_alone;
  return {.grid = {alone ? 1 : static_cast<std::uint32_t>(std::min(batches, most_blocks))},
          .block = {block_threads}};
}

}  // namespace crosswave::collectives

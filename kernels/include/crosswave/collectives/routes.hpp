// What each PE moves in a collective, between the barrier that says all sources are ready and the
// one that says all destinations are. No byte is read twice, and none is written twice.
#pragma once

#include <crosswave/collectives/call.hpp>
#include <crosswave/collectives/relay.hpp>

#include <cstdint>

namespace crosswave::collectives {

// For an all-to-all, the route from PE 0. A PE that writes to all starts with itself, so that the
// PEs do not all use one link at the same time.
CROSSWAVE_DEVICE route route_of(const team& pes, const call& request, unsigned threads) {
  const std::uint64_t block = request.block_bytes;
  const unsigned sources = reduces(request.what) ? pes.size : 1;
  if (scatters(request.what)) {
    return {{request.destination, pes.me}, {request.source + pes.me * block, 0, sources}, block};
  }
  if (request.what == collective::all_gather) {
    return {
        {request.destination + pes.me * block, pes.me, pes.size}, {request.source, pes.me}, block};
  }
  // All PEs get the same result, so each makes one slice of it for all.
  const std::uint64_t line_mask = line_for(threads) - 1;
  const std::uint64_t slice = ((block + pes.size - 1) / pes.size + line_mask) & ~line_mask;
  const std::uint64_t before = pes.me * slice < block ? pes.me * slice : block;
  return {{request.destination + before, pes.me, pes.size},
          {request.source + before, reduces(request.what) ? 0 : request.root, sources},
          block - before < slice ? block - before : slice};
}

CROSSWAVE_DEVICE void move_data(const team& pes, const call& request, share mine) {
  const route way = route_of(pes, request, mine.size);
  if (way.from.count > 1) {
    fold(pes, way, mine, request.op, request.type);
    return;
  }
  // In an all-to-all, the group splits into crews, one for each PE, so that all links work at once.
  const unsigned legs = request.what == collective::all_to_all ? pes.size : 1;
  const unsigned crew = mine.size > legs ? mine.size / legs : 1;
  for (unsigned number = mine.rank / crew; number < legs; number += mine.size) {
    route leg = way;
    leg.from.first += number;
    leg.to.start.offset += number * way.bytes;
    copy(pes, leg, {mine.rank % crew, crew});
  }
}

}  // namespace crosswave::collectives

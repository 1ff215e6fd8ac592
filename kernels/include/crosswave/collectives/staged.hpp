// A small broadcast or all-reduce needs only one barrier. Each PE copies its source to a stage in
// its heap's header, where peers can go on reading it after that PE has returned. Every instruction
// counts at these sizes, so this does not go through relay.hpp: a stage is aligned and holds whole
// packs, and offsets have 32 bits.
#pragma once

#include <crosswave/collectives/arithmetic.hpp>
#include <crosswave/collectives/call.hpp>
#include <crosswave/collectives/groups.hpp>

#include <cstdint>

namespace crosswave::collectives {

inline constexpr std::uint32_t stage_bytes = std::uint32_t{20} << 10U;

// A thread has the same pack of all PEs in flight at once.
inline constexpr unsigned most_staged_operands = 8;

// Staging pays while it takes less time than the barrier that it saves. A lone thread's barrier is
// slower, since it polls the PEs one after another.
constexpr bool suits_stage(const call& request, unsigned pes, unsigned threads) {
  const unsigned most_packs_per_thread = threads == 1 ? 12 : 5;
  return (request.what == collective::broadcast ||
          (request.what == collective::all_reduce && pes <= most_staged_operands)) &&
         request.block_bytes <= stage_bytes &&
         request.block_bytes <= std::uint64_t{threads} * pack_bytes * most_packs_per_thread;
}

CROSSWAVE_DEVICE void fill_stage(const team& pes, const call& request, symmetric<pack> stage,
                                 share mine) {
  if (request.what == collective::broadcast && request.root != pes.me) {
    return;
  }
  const auto bytes = static_cast<std::uint32_t>(request.block_bytes);
  with_widest_piece(request.source.offset | bytes, [&]<class Piece>(Piece) {
    for (unsigned at = mine.rank * pack_bytes; at < bytes; at += mine.size * pack_bytes) {
      store(pes.own(stage)[at / pack_bytes],
            load_pieces<Piece>(pes.own(request.source) + at, bytes - at));
    }
  });
}

CROSSWAVE_DEVICE void read_stages(const team& pes, const call& request, symmetric<pack> stage,
                                  share mine) {
  const auto bytes = static_cast<std::uint32_t>(request.block_bytes);
  for (unsigned at = mine.rank * pack_bytes; at < bytes; at += mine.size * pack_bytes) {
    const symmetric<pack> source = stage + at / pack_bytes;
    pack result{};
    if (request.what == collective::broadcast || pes.size == 1) {
      result = load(*pes.address(source, pes.size == 1 ? 0 : request.root));
    } else {
      operands<most_staged_operands> in{{}, pes.size};
      for (unsigned pe = 0; pe < most_staged_operands; ++pe) {
        in.packs[pe] = pe < pes.size ? load(*pes.address(source, pe)) : pack{};
      }
      result = reduced(request.op, request.type, in);
    }
    with_widest_piece(request.destination.offset | bytes, [&]<class Piece>(Piece) {
      store_pieces<Piece>(pes.own(request.destination) + at, bytes - at, result);
    });
  }
}

}  // namespace crosswave::collectives

// The one data movement behind put, get and every collective: read a range from some PEs, reduce
// it if they are several, and write it to some PEs. It orders nothing.
#pragma once

#include <crosswave/backend/team.hpp>
#include <crosswave/collectives/arithmetic.hpp>
#include <crosswave/collectives/groups.hpp>
#include <crosswave/collectives/packs.hpp>

#include <array>
#include <cstdint>

namespace crosswave::collectives {

// The same place in the heaps of `count` PEs, from PE `first` on. Targets wrap around after the
// last PE; sources do not.
struct endpoint {
  symmetric<std::byte> start;
  unsigned first = 0;
  unsigned count = 1;
};

struct route {
  endpoint to;
  endpoint from;
  std::uint64_t bytes = 0;
};

// What one pack holds of a route.
struct stretch {
  std::uint64_t offset = 0;
  unsigned bytes = 0;
};

// Packs are cut along the destination's alignment, so that all stores but the first and the last
// are whole. Positions count bytes from the boundary at or below the destination's start.
class pack_cutter {
 public:
  constexpr explicit pack_cutter(const route& way)
      : lead_{static_cast<unsigned>(way.to.start.offset % pack_bytes)}, end_{lead_ + way.bytes} {}

  constexpr std::uint64_t end() const { return end_; }

  // Empty past the end.
  constexpr stretch at(std::uint64_t position) const {
    const unsigned skipped = position == 0 ? lead_ : 0;
    const std::uint64_t left = position < end_ ? end_ - position : 0;
    return {position + skipped - lead_,
            (left < pack_bytes ? static_cast<unsigned>(left) : pack_bytes) - skipped};
  }

 private:
  unsigned lead_;
  std::uint64_t end_;
};

template <std::size_t Count>
CROSSWAVE_DEVICE std::uint64_t boundaries_of(const endpoint& side,
                                             const std::array<stretch, Count>& parts) {
  std::uint64_t boundaries = 0;
  for (const stretch& part : parts) {
    boundaries |= (side.start.offset + part.offset) | part.bytes;
  }
  return boundaries;
}

template <std::size_t Count>
CROSSWAVE_DEVICE void deliver(const team& pes, const endpoint& to,
                              const std::array<stretch, Count>& parts,
                              const std::array<pack, Count>& values) {
  with_widest_piece(boundaries_of(to, parts), [&]<class Piece>(Piece) {
    unsigned pe = to.first;
    for (unsigned left = to.count; left > 0; --left) {
      std::byte* const start = pes.address(to.start, pe);
      for (unsigned k = 0; k < Count; ++k) {
        store_pieces<Piece>(start + parts[k].offset, parts[k].bytes, values[k]);
      }
      pe = pe + 1 == pes.size ? 0 : pe + 1;
    }
  });
}

// From one PE, with `Count` neighbouring packs in flight for each thread.
template <std::size_t Count = batch_size>
CROSSWAVE_DEVICE void copy(const team& pes, const route& way, share mine) {
  const pack_cutter cutter{way};
  const std::byte* const source = pes.address(way.from.start, way.from.first);
  const std::uint64_t stride = std::uint64_t{mine.size} * pack_bytes;
  for (std::uint64_t position = std::uint64_t{mine.rank} * pack_bytes; position < cutter.end();
       position += Count * stride) {
    std::array<stretch, Count> parts;
    for (unsigned k = 0; k < Count; ++k) {
      parts[k] = cutter.at(position + k * stride);
    }
    std::array<pack, Count> values{};
    with_widest_piece(boundaries_of(way.from, parts), [&]<class Piece>(Piece) {
      for (unsigned k = 0; k < Count; ++k) {
        values[k] = load_pieces<Piece>(source + parts[k].offset, parts[k].bytes);
      }
    });
    deliver(pes, way.to, parts, values);
  }
}

// From any number of PEs, with the same pack of several in flight for each thread. They are reduced
// in the order of their numbers, so whoever reduces a pack gets the same bits.
CROSSWAVE_DEVICE void fold(const team& pes, const route& way, share mine, reduce_op op,
                           element type) {
  const pack_cutter cutter{way};
  for (std::uint64_t position = std::uint64_t{mine.rank} * pack_bytes; position < cutter.end();
       position += std::uint64_t{mine.size} * pack_bytes) {
    const std::array part{cutter.at(position)};
    const symmetric<std::byte> source = way.from.start + part[0].offset;
    pack total{};
    for (unsigned next = 1; next == 1 || next < way.from.count; next += batch_size) {
      operands in{total, {}, way.from.count - next};
      with_widest_piece(boundaries_of(way.from, part), [&]<class Piece>(Piece) {
        const auto pack_from = [&](unsigned index) {
          return load_pieces<Piece>(pes.address(source, way.from.first + index), part[0].bytes);
        };
        if (next == 1) {
          in.total = pack_from(0);
        }
        for (unsigned k = 0; k < batch_size; ++k) {
          if (k < in.count) {
            in.more[k] = pack_from(next + k);
          }
        }
      });
      total = in.count == 0 ? in.total : reduced(op, type, in);
    }
    deliver(pes, way.to, part, std::array{total});
  }
}

}  // namespace crosswave::collectives

// Data travels in packs of 16 bytes, whatever its type. A pack that is short or not aligned is
// loaded or stored in smaller pieces, and no byte outside it is touched.
#pragma once

#include <crosswave/backend/access.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace crosswave::collectives {

inline constexpr unsigned pack_bytes = 16;

// Take halves out of the words with shifts. Given a view as 16-bit elements, compilers keep every
// pack in eight registers, and wait for each load in order to split it.
struct alignas(pack_bytes) pack {
  std::array<std::uint32_t, 4> words;
};

template <class T>
using pack_of = std::array<T, pack_bytes / sizeof(T)>;

template <class To, class From>
CROSSWAVE_DEVICE To same_bytes_as(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(&to, &from, sizeof(To));
  return to;
}

// Calls `access` with a value of the widest piece that fits. `boundaries` is the bitwise or of all
// offsets and lengths involved, which are even.
template <class Access>
CROSSWAVE_DEVICE void with_widest_piece(std::uint64_t boundaries, const Access& access) {
  if (boundaries % pack_bytes == 0) {
    access(pack{});
  } else if (boundaries % sizeof(std::uint32_t) == 0) {
    access(std::uint32_t{});
  } else {
    access(std::uint16_t{});
  }
}

// The first `bytes` of a pack; the rest is zero.
template <class Piece>
CROSSWAVE_DEVICE pack load_pieces(const std::byte* from, unsigned bytes) {
  const auto piece = [&](unsigned i) {
    return i * sizeof(Piece) < bytes ? load(reinterpret_cast<const Piece*>(from)[i]) : Piece{};
  };
  if constexpr (sizeof(Piece) == pack_bytes) {
    return piece(0);
  } else if constexpr (sizeof(Piece) == sizeof(std::uint32_t)) {
    return {{piece(0), piece(1), piece(2), piece(3)}};
  } else {
    const auto word = [&](unsigned i) { return piece(i) | std::uint32_t{piece(i + 1)} << 16U; };
    return {{word(0), word(2), word(4), word(6)}};
  }
}

template <class Piece>
CROSSWAVE_DEVICE void store_pieces(std::byte* to, unsigned bytes, const pack& value) {
  for (unsigned i = 0; i < pack_bytes / sizeof(Piece); ++i) {
    if (i * sizeof(Piece) < bytes) {
      Piece& piece = reinterpret_cast<Piece*>(to)[i];
      if constexpr (sizeof(Piece) == pack_bytes) {
        store(piece, value);
      } else {
        const std::size_t bit = i * sizeof(Piece) * 8;
        store(piece, static_cast<Piece>(value.words[bit / 32] >> bit % 32));
      }
    }
  }
}

// Where a pack is to be loaded from. With no bytes, the address is not touched.
struct pack_source {
  const std::byte* address = nullptr;
  unsigned bytes = 0;
};

// All loads are issued before the first is used, so that their latencies overlap.
template <std::size_t Count>
CROSSWAVE_DEVICE std::array<pack, Count> load_packs(const std::array<pack_source, Count>& sources,
                                                    std::uint64_t boundaries) {
  std::array<pack, Count> values{};
  with_widest_piece(boundaries, [&]<class Piece>(Piece) {
    for (unsigned k = 0; k < Count; ++k) {
      values[k] = load_pieces<Piece>(sources[k].address, sources[k].bytes);
    }
  });
  return values;
}

}  // namespace crosswave::collectives

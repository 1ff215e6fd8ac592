// Data travels in packs of 16 bytes, whatever its type. A pack that is short or not aligned is
// loaded or stored in smaller pieces, and no byte outside it is touched.
#pragma once

#include <crosswave/backend/access.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace crosswave::collectives {

inline constexpr unsigned pack_bytes = 16;

struct alignas(pack_bytes) pack {
  std::array<std::uint32_t, 4> words;
};

// The packs that a thread loads before it uses the first, so that their latencies overlap.
inline constexpr unsigned batch_size = 4;
using batch = std::array<pack, batch_size>;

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
  pack_of<Piece> pieces{};
  for (unsigned i = 0; i < pieces.size(); ++i) {
    if (i * sizeof(Piece) < bytes) {
      pieces[i] = load(reinterpret_cast<const Piece*>(from)[i]);
    }
  }
  return same_bytes_as<pack>(pieces);
}

template <class Piece>
CROSSWAVE_DEVICE void store_pieces(std::byte* to, unsigned bytes, const pack& value) {
  const auto pieces = same_bytes_as<pack_of<Piece>>(value);
  for (unsigned i = 0; i < pieces.size(); ++i) {
    if (i * sizeof(Piece) < bytes) {
      store(reinterpret_cast<Piece*>(to)[i], pieces[i]);
    }
  }
}

}  // namespace crosswave::collectives

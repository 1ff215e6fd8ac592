// Waves (warps) and blocks. Threads fill waves in the order of their rank in the block.
#pragma once

#include <crosswave/backend/thread.hpp>
#include <crosswave/native/intrinsics.hpp>

#include <array>
#include <cstdint>
#include <type_traits>

namespace crosswave {

// 32 or 64.
CROSSWAVE_DEVICE unsigned wave_width() { return native::wave_width(); }
CROSSWAVE_DEVICE unsigned lane_id() { return native::lane_id(); }

CROSSWAVE_DEVICE unsigned count_lanes(lane_mask lanes) { return native::count_bits(lanes); }

// The lowest lane of a mask that is not empty.
CROSSWAVE_DEVICE unsigned first_lane(lane_mask lanes) { return native::lowest_bit(lanes); }

// The caller alone.
CROSSWAVE_DEVICE lane_mask own_lane() { return lane_mask{1} << lane_id(); }

// How many lanes of `lanes` are below the caller: its logical lane id.
CROSSWAVE_DEVICE unsigned rank_among(lane_mask lanes) {
  return count_lanes(lanes & first_lanes(lane_id()));
}

// The lanes that exist in the caller's wave: fewer than the width in a block's last wave.
CROSSWAVE_DEVICE lane_mask wave_lanes(const thread& self) {
  const auto from_wave_start =
      static_cast<unsigned>(self.block_size() - self.rank_in_block()) + lane_id();
  return first_lanes(from_wave_start < wave_width() ? from_wave_start : wave_width());
}

// The lanes that execute this call together. Any subset that holds the caller is a legal answer,
// so sample it once and pass it on.
CROSSWAVE_DEVICE lane_mask active_lanes(site where = site::current()) {
  return native::active_lanes(where);
}

// In the three calls below, every lane of `group` must make the same call with the same mask.

// The lanes of `group` whose vote is true.
CROSSWAVE_DEVICE lane_mask ballot(lane_mask group, bool vote, site where = site::current()) {
  return native::ballot(group, vote, where);
}

// The `value` of lane `source`, which must be in `group`. Orders no memory.
template <class T>
CROSSWAVE_DEVICE T shuffle(lane_mask group, T value, unsigned source,
                           site where = site::current()) {
  static_assert(std::is_trivially_copyable_v<T>, "shuffle moves a value's bytes");
  std::array<std::uint32_t, (sizeof(T) + 3) / 4> words{};
  __builtin_memcpy(words.data(), static_cast<const void*>(&value), sizeof(T));
  for (std::uint32_t& word : words) {
    word = native::shuffle(group, word, source, where);
  }
  __builtin_memcpy(static_cast<void*>(&value), words.data(), sizeof(T));
  return value;
}

// Orders the memory accesses of the lanes in `group`.
CROSSWAVE_DEVICE void wave_barrier(lane_mask group, site where = site::current()) {
  native::wave_barrier(group, where);
}

// Every thread of the block must reach this same call. Orders their memory accesses.
CROSSWAVE_DEVICE void block_barrier(site where = site::current()) { native::block_barrier(where); }

}  // namespace crosswave

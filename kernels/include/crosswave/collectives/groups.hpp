// The threads that make a call together. Every thread of a group makes every call.
//
// In each type, all() is the caller's place in the group, and near() its place among the threads
// that sync() brings together. They differ only where a group spans several blocks.
#pragma once

#include <crosswave/backend/wave.hpp>

#include <cstdint>

namespace crosswave::collectives {

// The caller takes items rank, rank + size, rank + 2 * size and so on.
struct share {
  std::uint32_t rank = 0;
  std::uint32_t size = 1;
};

class thread_group {
 public:
  // The rank is 0. A compiler that can see this keeps the data in a wave's scalar registers, and
  // then waits for each load before it issues the next.
  CROSSWAVE_DEVICE explicit thread_group(const thread& self)
      : rank_{self.index.x / self.shape.block.x} {}

  constexpr share all() const { return {rank_, 1}; }
  constexpr share near() const { return all(); }
  static constexpr std::uint32_t blocks() { return 1; }
  static constexpr void sync() {}

 private:
  std::uint32_t rank_;
};

class wave_group {
 public:
  CROSSWAVE_DEVICE explicit wave_group(const thread& self)
      : lanes_{wave_lanes(self)}, place_{lane_id(), count_lanes(lanes_)} {}

  constexpr share all() const { return place_; }
  constexpr share near() const { return place_; }
  static constexpr std::uint32_t blocks() { return 1; }
  CROSSWAVE_DEVICE void sync() const { wave_barrier(lanes_); }

 private:
  lane_mask lanes_;
  share place_;
};

class block_group {
 public:
  CROSSWAVE_DEVICE explicit block_group(const thread& self)
      : place_{static_cast<std::uint32_t>(self.rank_in_block()),
               static_cast<std::uint32_t>(self.block_size())} {}

  constexpr share all() const { return place_; }
  constexpr share near() const { return place_; }
  static constexpr std::uint32_t blocks() { return 1; }
  static CROSSWAVE_DEVICE void sync() { block_barrier(); }

 private:
  share place_;
};

// A whole launch, all of whose blocks are resident at once.
class grid_group {
 public:
  CROSSWAVE_DEVICE explicit grid_group(const thread& self)
      : block_{self},
        place_{static_cast<std::uint32_t>(self.rank()),
               static_cast<std::uint32_t>(self.grid_size())},
        blocks_{static_cast<std::uint32_t>(self.block_count())} {}

  constexpr share all() const { return place_; }
  constexpr share near() const { return block_.all(); }
  constexpr std::uint32_t blocks() const { return blocks_; }
  static CROSSWAVE_DEVICE void sync() { block_barrier(); }

 private:
  block_group block_;
  share place_;
  std::uint32_t blocks_;
};

}  // namespace crosswave::collectives

#pragma once

#include <crosswave/backend/types.hpp>

#include <cstdint>

namespace crosswave {

// A kernel's first argument: where the calling thread stands in its launch. Ranks count with x
// running fastest, and are computed in 64 bits throughout.
struct thread {
  launch_shape shape;
  extent3 block_index;
  extent3 index;

  [[nodiscard]] constexpr std::uint64_t block_size() const { return shape.block.volume(); }
  [[nodiscard]] constexpr std::uint64_t block_count() const { return shape.grid.volume(); }
  [[nodiscard]] constexpr std::uint64_t grid_size() const { return shape.threads(); }

  [[nodiscard]] constexpr std::uint64_t rank_in_block() const { return shape.block.rank_of(index); }
  [[nodiscard]] constexpr std::uint64_t block_rank() const {
    return shape.grid.rank_of(block_index);
  }
  [[nodiscard]] constexpr std::uint64_t rank() const {
    return block_rank() * block_size() + rank_in_block();
  }
};

// A kernel is a trivially copyable value with `void operator()(thread) const`. One that declares a
// type `shared` gets one uninitialized object of it per block, as a second argument.
template <class Kernel>
concept uses_shared_memory = requires { typename Kernel::shared; };

}  // namespace crosswave

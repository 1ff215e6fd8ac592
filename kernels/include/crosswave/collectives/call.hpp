// One call of a collective, as a value: a kernel runs it, or the host queues it on a stream. Every
// PE makes the same calls in the same order. Host code may include this file.
#pragma once

#include <crosswave/backend/team.hpp>
#include <crosswave/collectives/elements.hpp>

#include <cstddef>
#include <cstdint>

namespace crosswave::collectives {

enum class collective : std::uint8_t {
  barrier,
  sync,
  broadcast,
  all_reduce,
  reduce_scatter,
  all_gather,
  all_to_all,
};

constexpr bool moves_data(collective what) { return what > collective::sync; }

constexpr bool reduces(collective what) {
  return what == collective::all_reduce || what == collective::reduce_scatter;
}

// True where the source, or the destination, is one block for each PE instead of a single block.
constexpr bool scatters(collective what) {
  return what == collective::reduce_scatter || what == collective::all_to_all;
}
constexpr bool gathers(collective what) {
  return what == collective::all_gather || what == collective::all_to_all;
}

// Source and destination do not overlap. When the call returns on a PE, that PE's destination is
// complete and its source may be overwritten.
struct call {
  collective what = collective::barrier;
  element type = element::u32;
  reduce_op op = reduce_op::sum;
  unsigned root = 0;
  symmetric<std::byte> destination{};
  symmetric<std::byte> source{};
  std::uint64_t block_bytes = 0;

  [[nodiscard]] constexpr std::uint64_t source_bytes(unsigned pes) const {
    return scatters(what) ? block_bytes * pes : block_bytes;
  }
  [[nodiscard]] constexpr std::uint64_t destination_bytes(unsigned pes) const {
    return gathers(what) ? block_bytes * pes : block_bytes;
  }

  // The larger of the two: the size that benchmarks report.
  [[nodiscard]] constexpr std::uint64_t bytes(unsigned pes) const {
    return scatters(what) ? source_bytes(pes) : destination_bytes(pes);
  }
};

// A call on blocks of `count` elements, checked at compile time.
template <collective What, reduce_op Op = reduce_op::sum, class T>
constexpr call call_of(symmetric<T> destination, symmetric<T> source, std::uint64_t count,
                       unsigned root = 0) {
  static_assert(!reduces(What) || is_defined(Op, element_of<T>()),
                "the operation is not defined on this type");
  return {
      What, element_of<T>(), Op, root, {destination.offset}, {source.offset}, count * sizeof(T)};
}

}  // namespace crosswave::collectives

// The strategies turned round: from an element to its visitors. Uses nothing of indices(), thread
// or extent3's arithmetic.
#include "index/visits.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace crosswave::unit {
namespace {

struct rank_run {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
};

// Each of these threads, in each of these blocks.
struct visitors {
  rank_run blocks{};
  rank_run threads{};
};

std::uint64_t size_of(extent3 extent) { return std::uint64_t{extent.x} * extent.y * extent.z; }

extent3 coordinates_of(std::uint64_t rank, extent3 extent) {
  const std::uint64_t row = rank / extent.x;
  return {static_cast<std::uint32_t>(rank % extent.x), static_cast<std::uint32_t>(row % extent.y),
          static_cast<std::uint32_t>(row / extent.y)};
}

class oracle {
 public:
  explicit oracle(const index_trial& trial)
      : trial_{trial}, blocks_{size_of(trial.shape.grid)}, threads_{size_of(trial.shape.block)} {}

  [[nodiscard]] visitors visitors_of(std::uint64_t element) const {
    if (element >= visited_elements()) {
      return {};
    }
    const rank_run all_blocks{0, blocks_};
    const rank_run all_threads{0, threads_};
    switch (trial_.strategy) {
      case index_strategy::grid_stride:
      case index_strategy::thread_slot:
        return {{element / threads_ % blocks_, 1}, {element % threads_, 1}};
      case index_strategy::block_tiles:
        return tile_visitor_of(element);
      case index_strategy::block_stride:
        return {all_blocks, {element % threads_, 1}};
      case index_strategy::block_slot:
        return {{element, 1}, all_threads};
      default:
        return {all_blocks, all_threads};
    }
  }

  [[nodiscard]] element_visits visits_by(const visitors& wanted) const {
    element_visits visits{};
    for (std::uint64_t b = 0; b < wanted.blocks.count; ++b) {
      const extent3 block = coordinates_of(wanted.blocks.first + b, trial_.shape.grid);
      for (std::uint64_t t = 0; t < wanted.threads.count; ++t) {
        ++visits.count;
        visits.marks +=
            mark_of(block, coordinates_of(wanted.threads.first + t, trial_.shape.block));
      }
    }
    return visits;
  }

  // Every element that is visited has as many visitors as the first.
  [[nodiscard]] std::uint64_t all_visits() const {
    const visitors first = visitors_of(0);
    return visited_elements() * first.blocks.count * first.threads.count;
  }

 private:
  [[nodiscard]] std::uint64_t visited_elements() const {
    switch (trial_.strategy) {
      case index_strategy::thread_slot:
        return std::min(trial_.elements, blocks_ * threads_);
      case index_strategy::block_slot:
        return std::min(trial_.elements, blocks_);
      case index_strategy::device_slot:
        return std::min(trial_.elements, std::uint64_t{1});
      default:
        return trial_.elements;
    }
  }

  [[nodiscard]] visitors tile_visitor_of(std::uint64_t element) const {
    const std::uint64_t short_tile = trial_.elements / blocks_;
    const std::uint64_t long_tiles = trial_.elements % blocks_;
    const std::uint64_t in_long_tiles = long_tiles * (short_tile + 1);
    if (element < in_long_tiles) {
      return {{element / (short_tile + 1), 1}, {element % (short_tile + 1) % threads_, 1}};
    }
    const std::uint64_t rest = element - in_long_tiles;
    return {{long_tiles + rest / short_tile, 1}, {rest % short_tile % threads_, 1}};
  }

  index_trial trial_;
  std::uint64_t blocks_;
  std::uint64_t threads_;
};

}  // namespace

std::string diagnose(const index_trial& trial, const visit_log& log) {
  const oracle expected{trial};
  std::uint64_t recorded = 0;
  for (std::uint64_t offset = 0; offset < trial.window.size; ++offset) {
    const std::int64_t element = trial.window.first + static_cast<std::int64_t>(offset);
    const auto unsigned_element = static_cast<std::uint64_t>(element);  // huge below 0
    const visitors wanted = expected.visitors_of(unsigned_element);
    const element_visits right = expected.visits_by(wanted);
    const element_visits& got = log.window.at(offset);
    if (got.count != right.count) {
      return fmt::format("{}element {} has {} visits, wanted {}",
                         unsigned_element < trial.elements ? "" : "guard ", element, got.count,
                         right.count);
    }
    if (got.marks != right.marks) {
      return fmt::format("element {} has the wrong visitor; wanted thread {} of block {}", element,
                         wanted.threads.first, wanted.blocks.first);
    }
    recorded += got.count;
  }
  if (recorded + log.elsewhere != expected.all_visits()) {
    return fmt::format("{} visits in all, wanted {}", recorded + log.elsewhere,
                       expected.all_visits());
  }
  return {};
}

std::string describe(const index_trial& trial) {
  const auto& [grid, block] = trial.shape;
  return fmt::format("{} over {} elements, grid {}x{}x{}, block {}x{}x{}", code_of(trial.strategy),
                     trial.elements, grid.x, grid.y, grid.z, block.x, block.y, block.z);
}

}  // namespace crosswave::unit

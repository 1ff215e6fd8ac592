#include "index/visits.hpp"

#include <crosswave/crosswave.hpp>

#include <numeric>

namespace crosswave::unit {
namespace {

// Visits outside the window are counted in this many cells, to spread the atomics.
constexpr std::uint64_t tallies = 1024;

template <index_strategy Strategy>
struct fixed_strategy {
  constexpr index_range operator()(const thread& self, std::uint64_t elements) const {
    return indices(Strategy, self, elements);
  }
};

struct selected_strategy {
  index_strategy strategy;
  index_flaw flaw;

  constexpr index_range operator()(thread self, std::uint64_t elements) const {
    if (flaw == index_flaw::y_fastest) {
      self.index = {self.index.y, self.index.x, self.index.z};
      self.shape.block = {self.shape.block.y, self.shape.block.x, self.shape.block.z};
    }
    elements -= flaw == index_flaw::even_tiles ? elements % self.block_count() : 0;
    index_range range = indices(strategy, self, elements);
    if (flaw == index_flaw::one_too_many) {
      ++range.stop;
    } else if (flaw == index_flaw::half_step) {
      range.step /= 2;
    } else if (flaw == index_flaw::narrow_ranks) {
      range.start = static_cast<std::uint32_t>(range.start);
    }
    return range;
  }
};

// Counts with atomics, so that two threads on one element cannot hide each other.
template <class Strategy>
struct visit_elements {
  Strategy strategy;
  std::uint64_t elements;
  std::uint64_t first_recorded;
  std::span<element_visits> window;
  std::uint64_t* elsewhere;

  CROSSWAVE_DEVICE void operator()(thread self) const {
    std::uint64_t unrecorded = 0;
    for (const std::uint64_t i : strategy(self, elements)) {
      if (i - first_recorded < window.size()) {
        element_visits& element = window[i - first_recorded];
        fetch_add<scope::device>(element.count, 1);
        fetch_add<scope::device>(element.marks, mark_of(self.block_index, self.index));
      } else {
        ++unrecorded;
      }
    }
    if (unrecorded != 0) {
      fetch_add<scope::device>(elsewhere[self.rank() % tallies], unrecorded);
    }
  }
};

template <class Strategy>
visit_log record(const device& gpu, const index_trial& trial, Strategy strategy) {
  const buffer<element_visits> window{gpu, trial.window.size};
  const buffer<std::uint64_t> elsewhere{gpu, tallies};
  run_kernel(gpu, trial.shape,
             visit_elements<Strategy>{strategy, trial.elements,
                                      static_cast<std::uint64_t>(trial.window.first), window.view(),
                                      elsewhere.data()});
  const std::vector<std::uint64_t> counts = elsewhere.read();
  return {window.read(), std::accumulate(counts.begin(), counts.end(), std::uint64_t{0})};
}

template <std::size_t Id = 0>
visit_log record_fixed(const device& gpu, const index_trial& trial) {
  if constexpr (Id + 1 < index_strategies.size()) {
    if (trial.strategy != index_strategies[Id]) {
      return record_fixed<Id + 1>(gpu, trial);
    }
  }
  return record(gpu, trial, fixed_strategy<index_strategies[Id]>{});
}

}  // namespace

visit_log record_visits(const device& gpu, const index_trial& trial) {
  return record_fixed(gpu, trial);
}

visit_log record_selected_visits(const device& gpu, const index_trial& trial, index_flaw flaw) {
  return record(gpu, trial, selected_strategy{trial.strategy, flaw});
}

}  // namespace crosswave::unit

// Threads that wait for something that cannot come.
#include "gallery.hpp"

#include <crosswave/crosswave.hpp>

namespace crosswave::unit::gallery {
namespace {

struct counters {
  word guard;
  word count;
};

template <bool Fixed>
struct count_under_lock {
  counters* state;
  spin_limit limit;

  CROSSWAVE_DEVICE void operator()(thread self) const {
    if (Fixed && lane_id() != 0) {
      return;
    }
    const auto take = [&] {
      return atomic_exchange<scope::device, order::acquire>(state->guard, 1) == 0;
    };
    if (spin_until(take, limit)) {
      store(state->count, load(state->count) + (Fixed ? count_lanes(wave_lanes(self)) : 1));
      atomic_store<scope::device, order::release>(state->guard, 0);
    }
  }
};

template <bool Fixed>
bool every_thread_is_counted(const device& gpu) {
  constexpr launch_shape shape{.grid = {2}, .block = {16}};
  const buffer<counters> state{gpu, 1};
  run_kernel(gpu, shape, count_under_lock<Fixed>{state.data(), gpu.spin_limit_of()});
  return state.read()[0].count == shape.threads();
}

struct grid_barrier {
  counters* state;
  std::uint64_t expected;
  spin_limit limit;

  CROSSWAVE_DEVICE void operator()(thread self) const {
    if (self.rank_in_block() == 0) {
      fetch_add<scope::device>(state->guard, 1);
      if (spin_until([&] { return atomic_load<scope::device>(state->guard) == expected; }, limit)) {
        fetch_add<scope::device>(state->count, 1);
      }
    }
    block_barrier();
  }
};

constexpr word barrier_threads = 4;

bool all_blocks_pass(const device& gpu, word blocks, word expected, seconds limit) {
  const buffer<counters> state{gpu, 1};
  run_kernel(gpu, {.grid = {blocks}, .block = {barrier_threads}},
             grid_barrier{state.data(), expected, gpu.spin_limit_of(limit)});
  return state.read()[0].count == blocks;
}

template <bool Fixed>
bool barrier_fits(const device& gpu) {
  const auto fitting = static_cast<word>(resident_blocks<grid_barrier>(gpu, barrier_threads));
  const word blocks = Fixed ? fitting : fitting + 1;
  return all_blocks_pass(gpu, blocks, blocks, seconds{10});
}

// The buggy wait outlasts the host's, like a loop with no limit.
template <bool Fixed>
bool barrier_counts_arrivals(const device& gpu) {
  constexpr word blocks = 4;
  return Fixed ? all_blocks_pass(gpu, blocks, blocks, seconds{10})
               : all_blocks_pass(gpu, blocks, blocks * barrier_threads, 2 * default_timeout);
}

}  // namespace

std::vector<bug> waiting_bugs() {
  return {
      {"every lane takes a lock", every_thread_is_counted<false>, every_thread_is_counted<true>,
       "wait within one wave", 2, habitat::lockstep},
      {"grid barrier with too many blocks", barrier_fits<false>, barrier_fits<true>,
       "grid wider than residency", 2, habitat::everywhere, hazard::can_hang},
      {"grid barrier that expects every thread", barrier_counts_arrivals<false>,
       barrier_counts_arrivals<true>, "livelock", 2, habitat::everywhere, hazard::can_hang},
  };
}

}  // namespace crosswave::unit::gallery

// Masks, shuffles, and code that takes every wave to be 32 lanes wide.
#include "gallery.hpp"

#include <crosswave/crosswave.hpp>

#include <algorithm>

namespace crosswave::unit::gallery {
namespace {

template <bool Fixed>
struct count_odd_ranks {
  word* count;

  CROSSWAVE_DEVICE void operator()(thread self) const {
    const lane_mask all = Fixed ? wave_lanes(self) : 0xffffffff;
    const lane_mask odd = ballot(all, self.rank() % 2 == 1);
    if (lane_id() == 0) {
      fetch_add<scope::device>(*count, count_lanes(odd));
    }
  }
};

// Only the odd lanes vote, in a mask that names them all.
template <bool Fixed>
struct vote_in_branch {
  word* count;

  CROSSWAVE_DEVICE void operator()(thread self) const {
    const bool odd = self.rank() % 2 == 1;
    const lane_mask voters = Fixed ? ballot(wave_lanes(self), odd) : wave_lanes(self);
    if (odd) {
      const lane_mask votes = ballot(voters, true);
      if (lane_id() == 1) {
        fetch_add<scope::device>(*count, count_lanes(votes));
      }
    }
    block_barrier();
  }
};

// Ranks become the sum of their wave's, and the block's last wave is not full.
template <bool Fixed>
struct sum_by_shuffles {
  word* total;

  CROSSWAVE_DEVICE void operator()(thread self) const {
    const lane_mask all = wave_lanes(self);
    const unsigned lanes = Fixed ? count_lanes(all) : wave_width();
    auto sum = static_cast<word>(self.rank()) + 1;
    for (unsigned distance = wave_width() / 2; distance > 0; distance /= 2) {
      const bool has_partner = lane_id() + distance < lanes;
      const word other = shuffle(all, sum, has_partner ? lane_id() + distance : lane_id());
      sum += has_partner ? other : 0;
    }
    if (lane_id() == 0) {
      fetch_add<scope::device>(*total, sum);
    }
  }
};

template <class Kernel, word Threads, word Wanted>
bool yields(const device& gpu) {
  const buffer<word> answer{gpu, 1};
  run_kernel(gpu, {.grid = {1}, .block = {Threads}}, Kernel{answer.data()});
  return answer.read()[0] == Wanted;
}

// Stream compaction: a wave reserves room for all its odd ranks with one atomic.
template <class Votes>
struct keep_odd_ranks {
  word* used;
  std::span<word> kept;

  CROSSWAVE_DEVICE void operator()(thread self) const {
    const lane_mask all = wave_lanes(self);
    const bool keep = self.rank() % 2 == 1;
    const auto votes = static_cast<Votes>(ballot(all, keep));
    const word start = lane_id() == 0 ? fetch_add<scope::device>(*used, count_lanes(votes)) : 0;
    const word slot = shuffle(all, start, 0) + rank_among(votes);
    if (keep) {
      store(kept[slot], static_cast<word>(self.rank() + 1) / 2);
    }
  }
};

template <class Votes>
bool odd_ranks_are_kept(const device& gpu) {
  const buffer<word> used{gpu, 1};
  const buffer<word> kept{gpu, 64};
  run_kernel(gpu, {.grid = {1}, .block = {128}}, keep_odd_ranks<Votes>{used.data(), kept.view()});
  std::vector<word> values = kept.read();
  std::sort(values.begin(), values.end());
  return values == counting(64);
}

}  // namespace

std::vector<bug> wave_bugs() {
  return {
      {"0xffffffff as the full mask", yields<count_odd_ranks<false>, 128, 64>,
       yields<count_odd_ranks<true>, 128, 64>, "lane outside its mask", 1, habitat::wide_waves},
      {"ballot kept in 32 bits", odd_ranks_are_kept<std::uint32_t>, odd_ranks_are_kept<lane_mask>,
       "data race", 2, habitat::wide_waves},
      {"shuffle past a partial wave", yields<sum_by_shuffles<false>, 84, sum_up_to(84)>,
       yields<sum_by_shuffles<true>, 84, sum_up_to(84)>, "shuffle from an absent lane", 1},
      {.name = "full mask inside a branch",
       .buggy = yields<vote_in_branch<false>, 128, 64>,
       .fixed = yields<vote_in_branch<true>, 128, 64>,
       .diagnosis = "deadlock",
       .risk = hazard::can_hang},
  };
}

}  // namespace crosswave::unit::gallery

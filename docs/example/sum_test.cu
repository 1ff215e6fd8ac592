#include <crosswave/checker.hpp>
#include <crosswave/crosswave.hpp>
#include <crosswave/testing.hpp>

namespace cw = crosswave;

// Sums an array in one pass: each block adds up its share, and the last to finish adds the shares.
struct sum_array {
  std::span<const unsigned> input;
  std::span<unsigned> shares;
  unsigned* finished;
  unsigned* total;

  CROSSWAVE_DEVICE void operator()(cw::thread self) const {
    cw::fetch_add<cw::scope::block>(shares[self.block_rank()], cw::load(input[self.rank()]));
    cw::block_barrier();
    if (self.rank_in_block() == 0 &&
        cw::fetch_add<cw::scope::device, cw::order::acq_rel>(*finished, 1) == shares.size() - 1) {
      for (const unsigned& share : shares) {
        cw::store(*total, cw::load(*total) + cw::load(share));
      }
    }
  }
};

TEST_CASE("sum_array adds up every element", "[sum]") {
  CROSSWAVE_TRY_SEEDS(20);
  const cw::device gpu = cw::testing::require_device();
  const cw::buffer<unsigned> input{gpu, std::vector<unsigned>(1024, 3)};
  const cw::buffer<unsigned> shares{gpu, 8};
  const cw::buffer<unsigned> finished{gpu, 1};
  const cw::buffer<unsigned> total{gpu, 1};
  cw::run_kernel(gpu, {.grid = {8}, .block = {128}},
                 sum_array{input.view(), shares.view(), finished.data(), total.data()});
  CHECK(total.read()[0] == 3 * 1024);
}

// The host's side of a queue, with rocSHMEM's init cases under their names there.
#include <crosswave/crosswave.hpp>
#include <crosswave/matchers.hpp>
#include <crosswave/queue/storage.hpp>
#include <crosswave/sizes.hpp>
#include <crosswave/testing.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <numeric>

namespace crosswave::unit {
namespace {

using testing::check_throws;

struct dequeue_once {
  wave_queue<int> queue;
  queue_status* status;

  CROSSWAVE_DEVICE void operator()(thread /*self*/) const {
    store(*status, queue.dequeue(own_lane()).status);
  }
};

template <class Token>
void check_filling(std::uint32_t blocks, std::uint32_t threads) {
  const device gpu = testing::require_device();
  const std::size_t waves = blocks * divide_rounding_up(threads, gpu.attributes().wave_width);
  queue_storage<Token, buffer> storage{gpu, waves};
  CHECK(storage.capacity() == waves);
  CHECK(storage.state().tokens.empty());

  std::vector<Token> tokens(waves + 1);
  std::iota(tokens.begin(), tokens.end(), 0);
  CHECK(storage.push(std::span{tokens}.first(1)) == 1);
  CHECK(storage.state().tail == 1);
  CHECK(storage.push(std::span{tokens}.subspan(1)) == waves - 1);
  CHECK(storage.push(tokens) == 0);

  tokens.pop_back();
  const queue_state<Token> full = storage.state();
  CHECK(testing::matches(full.tokens, tokens));
  CHECK(full.head == full.tail);

  storage.reset();
  CHECK(storage.state().tokens.empty());
}

}  // namespace

TEMPLATE_TEST_CASE("init_2_64", "[queue]", int) { check_filling<TestType>(2, 64); }
TEMPLATE_TEST_CASE("init_64_256", "[queue]", int) { check_filling<TestType>(64, 256); }
TEMPLATE_TEST_CASE("init_1024_96", "[queue]", int) { check_filling<TestType>(1024, 96); }

TEST_CASE("wave queue storage - a capacity out of range is refused", "[queue]") {
  const device gpu = testing::require_device();
  for (const std::uint64_t capacity : {std::uint64_t{0}, (std::uint64_t{1} << 32U) + 1}) {
    check_throws(failure::misuse, "must be from 1 to 67108864",
                 [&] { const queue_storage<int, buffer> storage{gpu, capacity}; });
  }
}

TEST_CASE("wave queue storage - a wait in a broken queue ends early", "[queue]") {
  const device gpu = testing::require_device();
  const queue_storage<int, buffer> storage{gpu, 2};
  const buffer<queue_status> statuses{gpu, 2};
  stream lane{gpu};
  launch(lane, {}, dequeue_once{storage.queue(seconds{0.001}), statuses.data()});
  // Its own timeout is longer than the stream's.
  launch(lane, {}, dequeue_once{storage.queue(seconds{12}), statuses.data() + 1});
  lane.finish(seconds{10});
  CHECK(statuses.read() == std::vector(2, queue_status::timed_out));
}

TEST_CASE("wave queue storage - a broken or inconsistent queue is reported until it is reset",
          "[queue][mutant]") {
  queue_storage<int, buffer> storage{testing::require_device(), 2, {.kind = memory::pinned}};
  CHECK(storage.port(seconds{0.001}).dequeue().status == queue_status::timed_out);
  check_throws(failure::timed_out, "deadline", [&] { static_cast<void>(storage.state()); });

  storage.reset();
  CHECK(storage.port().enqueue(7) == queue_status::done);
  CHECK(storage.state().tokens == std::vector{7});

  // A ticket that is never served.
  static_cast<void>(storage.queue<scope::system>().ring().reserve<detail::queue_end::tail>(1));
  check_throws(failure::device_fault, "do not agree", [&] { static_cast<void>(storage.state()); });
}

TEST_CASE("wave queue storage - tickets map to slots and laps exactly, at any capacity",
          "[queue]") {
  random_bits random{testing::seed()};
  std::uint64_t wrong = 0;
  for (unsigned trial = 0; trial < 100'000; ++trial) {
    // Small and large, and at and beside the powers of two.
    const std::uint32_t power = 1U << (trial % 27);
    const auto capacity = static_cast<std::uint32_t>(
        power - random.below(trial % 2 == 0 ? power : std::min(power, 2U)));
    const detail::queue_layout layout{capacity, 1};
    const std::uint32_t period = layout.period();
    const auto lap = static_cast<std::uint32_t>(random.below(period / capacity));
    for (const std::uint32_t slot : {0U, capacity - 1}) {
      const std::uint32_t ticket = lap * capacity + slot;
      for (const std::uint32_t alias : {ticket, ticket + period}) {
        const detail::queue_place place = layout.place_of(alias);
        const bool right =
            place.first_word == detail::queue_layout::first_slot_word + slot &&
            place.vacant == 2 * lap && place.occupied == 2 * lap + 1 &&
            place.vacant_again == layout.place_of(ticket + capacity).vacant &&
            layout.distance(alias, ticket + capacity) == static_cast<int>(capacity) &&
            layout.distance(ticket + 1, alias) == -1;
        wrong += right ? 0 : 1;
      }
    }
  }
  CHECK(wrong == 0);
}

}  // namespace crosswave::unit

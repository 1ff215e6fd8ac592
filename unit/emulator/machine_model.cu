// The emulated machine: memory, links, time and faults.
#include <crosswave/checker.hpp>
#include <crosswave/crosswave.hpp>
#include <crosswave/emulator.hpp>
#include <crosswave/matchers.hpp>
#include <crosswave/testing.hpp>

#include <catch2/catch_approx.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <tuple>

namespace crosswave::unit {
namespace {

using testing::check_throws;

constexpr std::size_t word_count = 1000;
constexpr std::size_t byte_count = word_count * sizeof(std::uint64_t);

struct copy_words {
  std::uint64_t* destination;
  const std::uint64_t* source;

  void operator()(thread self) const { store(destination[self.rank()], load(source[self.rank()])); }
};

constexpr launch_shape one_thread_per_word{.grid = {word_count / 100}, .block = {100}};

emulator::configuration with_faults(std::string_view faults) {
  return {.faults = emulator::parse_faults(faults, 4)};
}

struct transfer_outcome {
  std::size_t wrong_words;
  double gigabytes_per_second;
};

// Device 1 pushes to device 2.
transfer_outcome push(const emulator::configuration& setup, bool by_kernel) {
  const emulator::scoped_machine emulated{setup};
  const machine gpus{"all", ""};
  enable_peer(gpus[1], gpus[2]);
  const buffer<std::uint64_t> source{gpus[1], std::vector<std::uint64_t>(word_count, 42)};
  const buffer<std::uint64_t> destination{gpus[2], word_count};
  stream queue{gpus[1]};
  event start{gpus[1]};
  event end{gpus[1]};
  queue.record(start);
  if (by_kernel) {
    launch(queue, one_thread_per_word, copy_words{destination.data(), source.data()});
  } else {
    queue.copy(destination.data(), source.data(), byte_count);
  }
  queue.record(end);
  queue.finish();
  return {testing::matches(destination.read(), [](std::size_t) { return 42; }).count,
          byte_count / end.since(start).count() / 1e9};
}

}  // namespace

TEST_CASE("faults and rates apply to their own direction only", "[emu]") {
  const bool by_kernel = GENERATE(false, true);
  const auto [faults, wrong_words, rate] = GENERATE(table<const char*, std::size_t, double>({
      {"corrupt:2-1,drop:2-1,slow:2-1:0.5,slow:3:0.5", 0, 200},
      {"corrupt:1-2", 1, 200},
      {" Drop:1-2\r", word_count, 200},
      {"slow:1-2:0.25", 0, 50},
      {"slow:2:0.5", 0, 100},
  }));
  CAPTURE(by_kernel, faults);
  const transfer_outcome outcome = push(with_faults(faults), by_kernel);
  CHECK(outcome.wrong_words == wrong_words);
  CHECK(outcome.gigabytes_per_second == Catch::Approx(rate).epsilon(1e-9));
}

TEST_CASE("a fault that cannot be understood names the variable", "[emu]") {
  const char* const text = GENERATE("melt:1", "corrupt:1", "hang:1-2", "slow:1", "slow:1:0",
                                    "slow:1:nan", "drop:1-4", "drop:1-2-3", "hang:host", "hang:1,");
  check_throws(failure::bad_input, "CROSSWAVE_EMU_FAULTS", [&] { with_faults(text); });
}

TEST_CASE("a missing event wait shows as stale data", "[emu][mutant]") {
  const testing::without_checker racy;
  const device gpu = testing::require_device();
  const buffer<std::uint64_t> source{gpu, std::vector<std::uint64_t>(word_count, 42)};
  const buffer<std::uint64_t> middle{gpu, word_count};
  const buffer<std::uint64_t> destination{gpu, word_count};
  stream first{gpu};
  stream second{gpu};
  first.copy(middle.data(), source.data(), byte_count);
  launch(second, one_thread_per_word, copy_words{destination.data(), middle.data()});
  first.finish();
  second.finish();
  CHECK(testing::matches(destination.read(), [](std::size_t) { return 0; }));
}

TEST_CASE("memory that a kernel may not touch is a fault", "[emu][mutant]") {
  const emulator::scoped_machine emulated{{}};
  const machine gpus{"all", ""};
  const buffer<std::uint64_t> local{gpus[0], word_count};
  const buffer<std::uint64_t> too_short{gpus[0], word_count - 1};
  const buffer<std::uint64_t> remote{gpus[1], word_count};
  const auto copying = [&](const std::uint64_t* source) {
    return
        [&, source] { run_kernel(gpus[0], one_thread_per_word, copy_words{local.data(), source}); };
  };
  check_throws(failure::device_fault, "outside every allocation", copying(too_short.data()));
  check_throws(failure::device_fault, "without enabling peer access", copying(remote.data()));
  enable_peer(gpus[0], gpus[1]);
  CHECK_NOTHROW(copying(remote.data())());
}

TEST_CASE("a device can hang, lack memory or lack a peer", "[emu][mutant]") {
  const emulator::scoped_machine emulated{with_faults("hang:1,no-memory:2,no-peer:0-3")};
  const machine gpus{"all", ""};
  check_throws(failure::timed_out, "device 1 does not respond", [&] { probe(gpus[1]); });
  check_throws(failure::out_of_memory, "device 2", [&] { std::ignore = buffer<int>{gpus[2], 1}; });
  check_throws(failure::misuse, "no peer access", [&] { enable_peer(gpus[0], gpus[3]); });
  CHECK(link_between(gpus[3], gpus[0]).access);
  CHECK_NOTHROW(probe(gpus[0]));
}

TEST_CASE("blocking launches are detected", "[emu]") {
  const bool blocking = GENERATE(false, true);
  const emulator::scoped_machine emulated{{.launches_block = blocking}};
  CHECK(launches_block(testing::require_device()) == blocking);
}

}  // namespace crosswave::unit

#include "misuse.hpp"

#include "machine.hpp"
#include "rendezvous.hpp"

#include <crosswave/backend/error.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace crosswave::emulator {
namespace {

// Stands for every thread of the blocks that were not yet resident.
constexpr std::uint64_t later_blocks = ~std::uint64_t{0};

void report_pair(std::string_view heading, const grid& kernel, const std::string& first,
                 const std::string& second, std::string_view advice) {
  report_fault(fmt::format("{}: {} on device {}\n  {}\n  {}\n  {}.", heading, kernel_name(kernel),
                           kernel.device, first, second, advice));
}

std::string describe_waiter(const worker& waiter) {
  return fmt::format("{} waits at {}", thread_name(waiter), describe(waiter.thread.where));
}

}  // namespace

void check_same_call(std::span<worker* const> met) {
  const worker& first = *met.front();
  const auto stray = std::ranges::find_if(met, [&](const worker* other) {
    return source_order(other->thread.where) != source_order(first.thread.where);
  });
  if (stray != met.end()) {
    report_pair("divergent barrier", *first.home->kernel, describe_waiter(first),
                describe_waiter(**stray), "Threads that meet must all make the same call");
  }
}

void check_whole_block_arrived(const block& home) {
  if (home.at_barrier.size() == home.size) {
    return;
  }
  const unsigned width = the_machine().setup.wave_width;
  std::uint32_t gone = 0;
  while (home.waves[gone / width].threads.at(gone % width) != nullptr) {
    ++gone;
  }
  report_pair("divergent barrier", *home.kernel, describe_waiter(*home.at_barrier.front()),
              fmt::format("thread {} has returned without reaching it", gone),
              "Every thread of the block must reach a block barrier");
}

void note_expired_wait(const worker& waiter, const site& where) {
  grid& kernel = *waiter.home->kernel;
  const wave& team = *waiter.thread.team;
  const auto note_kept_out = [&](std::uint64_t rank) {
    for (const void* cell : waiter.polled_cells) {
      kernel.expired_waits.try_emplace({cell, rank}, waiter.rank(), where, kernel.blocks_admitted);
    }
  };
  if (kernel.blocks_admitted < kernel.shape.grid.volume()) {
    note_kept_out(later_blocks);
  }
  for_each_lane(team, team.parked, [&](const worker& lane) {
    if (lane.thread.doing == activity::held_by_lockstep ||
        (lane.thread.doing == activity::spin_exit && !lane.thread.spin_expired)) {
      note_kept_out(lane.rank());
    }
  });
}

void check_for_starved_wait(const worker& writer, const void* cell, const site& where) {
  const grid& kernel = *writer.home->kernel;
  const auto report = [&](std::string_view heading, const expired_wait& wait,
                          std::string_view advice) {
    const std::uint64_t block_size = kernel.shape.block.volume();
    report_pair(heading, kernel,
                fmt::format("thread {} of block {} spun at {} until its limit",
                            wait.rank % block_size, wait.rank / block_size, describe(wait.where)),
                fmt::format("{} could write what it waited for, at {}, only after that",
                            thread_name(writer), describe(where)),
                advice);
  };
  const auto& waits = kernel.expired_waits;
  if (const auto sibling = waits.find({cell, writer.rank()}); sibling != waits.end()) {
    report("wait within one wave", sibling->second,
           "In lockstep no lane goes on while another spins. Let one lane act for its wave");
  } else if (const auto early = waits.find({cell, later_blocks});
             early != waits.end() &&
             writer.home->next.block_rank() >= early->second.blocks_admitted) {
    report("grid wider than residency", early->second,
           "Blocks that wait for each other must all fit at once. Use launch_resident()");
  }
}

}  // namespace crosswave::emulator

// The processes of one run under an MPI launcher. Without a launcher there is one rank, and MPI is
// never started. Every wait is bounded: when a rank falls silent, all others throw
// failure::timed_out, naming it, its host and the phase.
#pragma once

#include <crosswave/stream.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace crosswave::ranks {

// Joins the other ranks, if a launcher started this process. Until then, there is one
// rank. A rank that is silent for `timeout` counts as stalled.
void start(seconds timeout = default_timeout);

// Call it last, and exit with what it returns: the worst status of all ranks. After a stall it
// ends the whole job instead, once the reporting rank has got here.
int finish(int exit_code);

int own();
int count();

// Rank 0, or rank 1 if rank 0 has stalled: the one that prints and writes results.
bool reports();

// True once a rank has stalled. From then on every meeting throws.
bool broken();

// CROSSWAVE_RANKS_PER_HOST=n splits real hosts into pretended ones of n ranks, for testing.
const std::string& host_of(int rank);

// This rank's place among the ranks on its real host.
int place_on_host();

// The MPI library's name and version; empty without a launcher.
std::string library();

// Some ranks that work in step. All members make the same calls, with the same phase, in the same
// order. Other ranks take no part.
class group {
 public:
  // Every rank.
  group();

  // Repeats are dropped. The caller must be among them.
  explicit group(std::vector<int> members);

  // Runs `work` and waits for all members. If any member's work throws a crosswave::error, all
  // throw it, with that rank's number and host.
  void together(std::string_view phase, const std::function<void()>& work = [] {}) const {
    merge_bytes(phase, {}, work);
  }

  // The same, and shares what was found. `work` gets `count` zeroed values and sets those that
  // this member knows; all members get the bitwise OR of everybody's.
  template <class T, class Work>
  std::vector<T> merge(std::string_view phase, std::size_t count, const Work& work) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> values(count);
    const std::span<std::byte> bytes = std::as_writable_bytes(std::span{values});
    std::fill(bytes.begin(), bytes.end(), std::byte{0});
    merge_bytes(phase, bytes, [&] { work(std::span{values}); });
    return values;
  }

  // The same, and gives every member what each member's work returned, in rank order.
  std::vector<std::string> gather(std::string_view phase,
                                  const std::function<std::string()>& work) const;

 private:
  void merge_bytes(std::string_view phase, std::span<std::byte> bytes,
                   const std::function<void()>& work) const;

  std::vector<int> members_;
};

// A send or receive in flight. Those between two ranks with one channel number match in order.
class message {
 public:
  static message send(int to, int channel, const void* data, std::size_t bytes);
  static message receive(int from, int channel, void* data, std::size_t bytes);

  [[nodiscard]] bool done() const { return poll_(); }

 private:
  explicit message(std::function<bool()> poll) : poll_{std::move(poll)} {}

  std::function<bool()> poll_;
};

// Polls `done` while this rank depends on the ranks in `awaited`.
void wait_for(std::span<const int> awaited, std::string_view phase,
              const std::function<bool()>& done);

}  // namespace crosswave::ranks

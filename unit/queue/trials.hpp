// Three ways of exercising a queue. Each runs kernels and returns a log, which the host then
// judges.
//
// Logs speak of tokens by number, whatever their type: see tokens.hpp.
#pragma once

#include <crosswave/backend/random.hpp>
#include <crosswave/machine.hpp>

#include <array>
#include <cstdint>
#include <vector>

namespace crosswave::unit {

// Wider than any atomic, and not a whole number of words.
struct small_struct {
  std::array<std::uint16_t, 5> parts;
};

// What a broken twin does wrong. See flawed_queue.hpp.
enum class queue_flaw : std::uint8_t {
  none,
  does_nothing,       // as in a queue whose dequeue is the lane id and whose enqueue is empty
  returns_early,      // lends a token that is already back in the queue
  loses_token,        // drops token 0
  doubles_token,      // turns token 1 into token 0
  invents_token,      // returns the token with an offset added
  physical_lanes,     // adds the lane id instead of the logical one
  reverses_lanes,     // enqueues a group's tokens from the highest lane down
  overwrites,         // makes room by dropping the oldest token
  ignores_emptiness,  // yields a token when there is none
  waits_then_acts,    // no lane fills its slot before its own wait is over
};

inline constexpr std::uint32_t no_token = 0xffffffff;

// Random lanes of `lanes`, of a random density; now and then all of them, or none.
constexpr lane_mask seeded_lanes(std::uint64_t seed, std::uint64_t wave, std::uint64_t round,
                                 lane_mask lanes) {
  random_bits random{scramble(seed + scramble(wave)) + round};
  for (std::uint64_t thinning = random.below(5); thinning > 0; --thinning) {
    lanes &= random();
  }
  return lanes;
}

// ---- Pool: waves borrow a token, count up its payload, and give it back.

// A pool's tokens are this far apart, so that no two lanes ever get the same value.
inline constexpr std::uint32_t token_spacing = 64;

enum class grouping : std::uint8_t {
  whole_waves,
  seeded,   // some lanes of each wave, which know their mask
  sampled,  // the same lanes, which branch and ask active_lanes()
  halves,   // those lanes and the rest, as two groups at once
};

enum class pool_calls : std::uint8_t { waiting, trying, sharing };

struct pool_trial {
  launch_shape shape;
  std::uint32_t capacity;
  std::uint32_t rounds = 1;
  grouping groups = grouping::whole_waves;
  pool_calls calls = pool_calls::waiting;
  seconds hold{0};  // how long each token is kept
  queue_flaw flaw = queue_flaw::none;
  std::uint64_t seed = 0;
};

// One lane in one round.
struct borrowing {
  lane_mask group;        // 0 if it took no part, or got no token
  std::uint32_t value;    // the number of its lane value
  std::uint32_t payload;  // what it found there
};

struct pool_log {
  unsigned wave_width;
  std::vector<borrowing> borrowings;  // by launch, round and thread
  std::vector<std::uint32_t> payloads;
  std::uint32_t shared_holdings;      // how often a token already had a holder
  std::vector<std::uint32_t> tokens;  // the queue's, afterwards
  std::uint32_t removed;
};

// For int, std::uint64_t and pointer tokens.
template <class Token>
pool_log run_pool(const device& gpu, const pool_trial& trial);

// One launch on each, on one queue of system scope.
pool_log run_pool_across(const device& owner, const device& peer, const pool_trial& trial);

// ---- Relay: producing waves send numbered messages, each with a payload, to consuming waves.

struct relay_trial {
  std::uint32_t blocks;  // of each role
  std::uint32_t threads;
  std::uint32_t capacity;
  std::uint32_t rounds;
  bool trying = false;
  queue_flaw flaw = queue_flaw::none;
  std::uint64_t seed = 0;
};

// Message m is sent by thread m mod T in round m / T, where T is the threads of one role.
constexpr std::uint32_t payload_of(std::uint32_t message) {
  return static_cast<std::uint32_t>(scramble(message)) | 1U;
}

// In the order in which each wave sends them.
std::vector<std::uint32_t> messages_of(const relay_trial& trial, unsigned wave_width);

struct receipt {
  static constexpr std::uint32_t nothing = no_token - 1;

  std::uint32_t message = nothing;
  std::uint32_t payload = 0;
};

struct relay_log {
  unsigned wave_width;
  std::vector<receipt> receipts;  // numbered like the messages
  std::size_t left_in_queue;
};

// For int and small_struct tokens.
template <class Token>
relay_log run_relay(const device& gpu, const relay_trial& trial);

enum class host_role : std::uint8_t { producer, consumer };

// The host plays one role, through memory of this kind. For one block of one wave.
relay_log run_relay_with_host(const device& gpu, const relay_trial& trial, host_role role,
                              memory kind);

// ---- Script: the waves of one block take turns, so that there is one right outcome.

enum class queue_call : std::uint8_t {
  enqueue,
  try_enqueue,
  dequeue,
  try_dequeue,
  borrow,
  try_borrow
};

// A borrowed token is given back at once.
struct script_step {
  queue_call call;
  std::uint32_t wave;
  lane_mask group;
  std::uint32_t first_token = 0;  // the lowest lane enqueues this, the next one more, and so on
};

struct script_trial {
  std::uint32_t threads;
  std::uint32_t capacity;
  std::vector<script_step> steps{};
  std::uint32_t tickets_before_wrap = 0;
  seconds timeout{10};
  queue_flaw flaw = queue_flaw::none;
};

struct script_log {
  // What a lane logs in place of a token's number. Lanes that took no part log `absent`.
  static constexpr std::uint32_t absent = no_token - 1;
  static constexpr std::uint32_t accepted = no_token - 2;
  static constexpr std::uint32_t refused = no_token - 3;
  static constexpr std::uint32_t timed_out = no_token - 4;
  static constexpr std::size_t lanes = 64;

  std::vector<std::uint32_t> answers;  // by step and lane
  std::vector<std::uint32_t> tokens;   // the queue's, afterwards
  bool broken = false;
};

// For std::uint16_t, int, pointer and small_struct tokens.
template <class Token>
script_log run_script(const device& gpu, const script_trial& trial);

}  // namespace crosswave::unit

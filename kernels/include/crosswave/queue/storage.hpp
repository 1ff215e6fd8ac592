// The host-side owner of a wave queue's memory:
//
//   queue_storage<int, buffer> storage{gpu, capacity};
//   storage.push(tokens);
//   launch(stream, shape, my_kernel{storage.queue()});
#pragma once

#include <crosswave/backend/error.hpp>
#include <crosswave/queue/host_port.hpp>
#include <crosswave/wave_queue.hpp>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace crosswave {

enum class queue_use : std::uint8_t {
  pool,      // a cache line for each slot, so that waiting waves do not disturb each other
  per_lane,  // slots side by side, so that a wave's accesses coalesce
};

struct queue_options {
  queue_use use = queue_use::pool;  // affects only speed
  memory kind = memory::device;
  std::uint32_t tickets_before_wrap = 0;  // for tests; 0 starts a whole period before it
};

template <class Token>
struct queue_state {
  std::vector<Token> tokens;  // oldest first
  std::uint32_t head;         // the next slot to empty
  std::uint32_t tail;         // the next slot to fill
  std::uint32_t removed;      // since the last reset, modulo a period of over 2^29
};

// `Buffer` is crosswave::buffer, named by the caller because this layer allocates nothing itself.
// Apart from queue() and port(), each call copies the whole queue, and no kernel may be using it.
template <class Token, template <class> class Buffer>
class queue_storage {
  using layout_type = detail::queue_layout;
  using place_type = detail::queue_place;

 public:
  static constexpr std::uint32_t largest_capacity = layout_type::largest_capacity;

  // Starts empty.
  template <class Device>
  queue_storage(const Device& gpu, std::uint64_t capacity, const queue_options& options = {})
      : layout_{layout_for(capacity, options.use)},
        first_ticket_{(layout_.period() - options.tickets_before_wrap % layout_.period()) %
                      layout_.period()},
        words_{gpu, layout_.words(), options.kind} {
    reset();
  }

  [[nodiscard]] std::uint32_t capacity() const { return layout_.capacity(); }

  // For kernels. Each wait ends after `timeout`.
  template <scope Scope = scope::device, class Ordering = queue_ordering<Scope>>
  [[nodiscard]] wave_queue<Token, Scope, Ordering> queue(seconds timeout = seconds{10}) const {
    return {{words_.data(), layout_}, words_.gpu().spin_limit_of(timeout)};
  }

  // For the host, beside kernels that use system scope. Throws for device memory.
  [[nodiscard]] host_port<Token> port(seconds timeout = seconds{10}) const {
    return {{words_.on_host().data(), layout_}, timeout};
  }

  // Empties the queue, also a broken one.
  void reset() { words_.write(image_of(first_ticket_, {})); }

  // Appends as many as fit, and returns how many.
  [[nodiscard]] std::size_t push(std::span<const Token> tokens) {
    queue_state<Token> now = state();
    const auto fitting = tokens.first(std::min(tokens.size(), capacity() - now.tokens.size()));
    now.tokens.insert(now.tokens.end(), fitting.begin(), fitting.end());
    words_.write(image_of(first_ticket_ + now.removed, now.tokens));
    return fitting.size();
  }

  // Throws failure::timed_out if a wait has expired, and failure::device_fault if the counters and
  // turns are not those of a queue at rest.
  [[nodiscard]] queue_state<Token> state() const {
    const std::vector<std::uint64_t> words = words_.read();
    if (words[layout_type::broken_word] != 0) {
      throw error{failure::timed_out, "a wait in a wave queue passed its deadline"};
    }
    const std::uint32_t period = layout_.period();
    const auto head = static_cast<std::uint32_t>(words[layout_type::head_word] % period);
    const auto tail = static_cast<std::uint32_t>(words[layout_type::tail_word] % period);
    std::vector<Token> tokens(std::min((tail + period - head) % period, capacity()));
    for (std::uint32_t i = 0; i < tokens.size(); ++i) {
      detail::token_pieces<Token> pieces{};
      std::uint32_t word = layout_.place_of(head + i).first_word;
      for (std::uint32_t& piece : pieces) {
        piece = static_cast<std::uint32_t>(words[word++]);
      }
      tokens[i] = detail::token_from<Token>(pieces);
    }
    const auto same = [](std::uint64_t left, std::uint64_t right) {
      return place_type::turn_of(left) == place_type::turn_of(right);
    };
    const std::vector<std::uint64_t> wanted = image_of(head, tokens);
    const auto slots = words.begin() + layout_type::first_slot_word;
    if (!std::equal(words.begin(), slots, wanted.begin()) ||
        !std::equal(slots, words.end(), wanted.begin() + layout_type::first_slot_word, same)) {
      throw error{failure::device_fault, "a wave queue's slots do not agree with its counters"};
    }
    return {tokens, head % capacity(), tail % capacity(), (head + period - first_ticket_) % period};
  }

 private:
  static layout_type layout_for(std::uint64_t capacity, queue_use use) {
    if (capacity == 0 || capacity > largest_capacity) {
      throw error{failure::misuse, "a wave queue's capacity is " + std::to_string(capacity) +
                                       ", but must be from 1 to " +
                                       std::to_string(largest_capacity)};
    }
    // In a longer ring, waiting waves are rare, and the lines would crowd the cache.
    constexpr std::uint32_t most_lines = 65536;
    constexpr std::uint32_t line_words = 16;
    constexpr std::uint32_t token_words = std::tuple_size_v<detail::token_pieces<Token>>;
    return {static_cast<std::uint32_t>(capacity),
            use == queue_use::pool && capacity <= most_lines ? line_words : token_words};
  }

  [[nodiscard]] std::vector<std::uint64_t> image_of(std::uint32_t first,
                                                    std::span<const Token> tokens) const {
    std::vector<std::uint64_t> words(layout_.words());
    const std::uint32_t head = first % layout_.period();
    words[layout_type::head_word] = head;
    words[layout_type::tail_word] = (head + tokens.size()) % layout_.period();
    for (std::uint32_t i = 0; i < capacity(); ++i) {
      const place_type place = layout_.place_of(head + i);
      const bool occupied = i < tokens.size();
      std::uint32_t word = place.first_word;
      for (const std::uint32_t piece :
           occupied ? detail::pieces_of(tokens[i]) : detail::token_pieces<Token>{}) {
        words[word++] = place_type::word(occupied ? place.occupied : place.vacant, piece);
      }
    }
    return words;
  }

  layout_type layout_;
  std::uint32_t first_ticket_;
  Buffer<std::uint64_t> words_;
};

}  // namespace crosswave

// Where a wave queue keeps what, in an array of 64-bit words.
//
// Two counters hand out tickets. Ticket t belongs to slot t mod capacity, in lap t / capacity. Each
// word of a slot holds 32 bits of a token under a turn, which tells the lap and whether the word is
// occupied. So a word is a whole message, and no ordering is needed between the words.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace crosswave::detail {

template <class Token>
using token_pieces = std::array<std::uint32_t, (sizeof(Token) + 3) / 4>;

template <class Token>
constexpr token_pieces<Token> pieces_of(const Token& token) {
  static_assert(std::is_trivially_copyable_v<Token> && sizeof(Token) <= 32,
                "a token is at most 32 bytes, which are copied");
  token_pieces<Token> pieces{};
  __builtin_memcpy(pieces.data(), static_cast<const void*>(&token), sizeof(Token));
  return pieces;
}

template <class Token>
constexpr Token token_from(const token_pieces<Token>& pieces) {
  Token token{};
  __builtin_memcpy(static_cast<void*>(&token), pieces.data(), sizeof(Token));
  return token;
}

// A ticket's slot, and the turns of its words in the ticket's lap.
struct queue_place {
  std::uint32_t first_word;
  std::uint32_t vacant;
  std::uint32_t occupied;
  std::uint32_t vacant_again;

  static constexpr std::uint64_t word(std::uint32_t turn, std::uint32_t piece = 0) {
    return std::uint64_t{turn} << 32U | piece;
  }
  static constexpr std::uint32_t turn_of(std::uint64_t word) {
    return static_cast<std::uint32_t>(word >> 32U);
  }
};

class queue_layout {
 public:
  static constexpr std::uint32_t largest_capacity = 1U << 26U;

  // Counters that are closer than this share one of the cache's atomic units.
  static constexpr std::uint32_t head_word = 0;
  static constexpr std::uint32_t tail_word = 128;
  static constexpr std::uint32_t broken_word = 256;
  static constexpr std::uint32_t first_slot_word = 512;

  constexpr queue_layout(std::uint32_t capacity, std::uint32_t slot_words)
      : queue_layout{capacity, slot_words,
                     static_cast<unsigned>(std::countr_zero(std::bit_ceil(capacity)))} {}

  [[nodiscard]] constexpr std::uint32_t capacity() const { return capacity_; }
  [[nodiscard]] constexpr std::size_t words() const {
    return first_slot_word + std::size_t{capacity_} * slot_words_;
  }

  // Tickets this far apart have the same slot and turns. Whoever takes a counter to this value
  // winds it back, so tickets stay below 2^31 and wrap without a seam at any capacity.
  [[nodiscard]] constexpr std::uint32_t period() const { return period_; }

  [[nodiscard]] constexpr queue_place place_of(std::uint32_t ticket) const {
    const auto lap = static_cast<std::uint32_t>(std::uint64_t{ticket} * reciprocal_ >> shift_);
    return {.first_word = first_slot_word + (ticket - lap * capacity_) * slot_words_,
            .vacant = 2 * lap & turn_mask_,
            .occupied = (2 * lap + 1) & turn_mask_,
            .vacant_again = (2 * lap + 2) & turn_mask_};
  }

  // How far `to` is ahead of `from`, the shorter way round.
  [[nodiscard]] constexpr std::int32_t distance(std::uint32_t from, std::uint32_t to) const {
    const std::uint32_t half = period_ / 2;
    return static_cast<std::int32_t>((to % period_ + period_ - from % period_ + half) % period_ -
                                     half);
  }

 private:
  // With `bits` = ceil(log2(capacity)), this reciprocal divides every number below 2^31 exactly.
  constexpr queue_layout(std::uint32_t capacity, std::uint32_t slot_words, unsigned bits)
      : capacity_{capacity},
        slot_words_{slot_words},
        period_{capacity << (30 - bits)},
        turn_mask_{(2U << (30 - bits)) - 1},
        shift_{31 + bits},
        reciprocal_{static_cast<std::uint32_t>(((std::uint64_t{1} << shift_) - 1) / capacity + 1)} {
  }

  std::uint32_t capacity_;
  std::uint32_t slot_words_;
  std::uint32_t period_;
  std::uint32_t turn_mask_;
  std::uint32_t shift_;
  std::uint32_t reciprocal_;
};

}  // namespace crosswave::detail

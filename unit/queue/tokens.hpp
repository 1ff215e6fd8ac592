// Tokens of every type, by number. Each part of a token depends on its number, so one that is put
// together from two tokens has none.
#pragma once

#include "queue/trials.hpp"

#include <cstdint>
#include <type_traits>
#include <vector>

namespace crosswave::unit {

template <class Token>
struct token_numbers {
  std::uint32_t* base = nullptr;  // pointer tokens point into this array

  [[nodiscard]] constexpr Token token(std::uint32_t number) const {
    if constexpr (std::is_pointer_v<Token>) {
      return base + number;
    } else if constexpr (std::is_same_v<Token, small_struct>) {
      const auto part = [](std::uint32_t bits) { return static_cast<std::uint16_t>(bits); };
      return {
          {part(number), part(number >> 16U), part(~number), part(number * 3), part(number + 7)}};
    } else if constexpr (sizeof(Token) == 8) {
      return scramble(number / token_spacing) << 32U | number;
    } else {
      return static_cast<Token>(number);
    }
  }

  [[nodiscard]] constexpr std::uint32_t number(const Token& given) const {
    if constexpr (std::is_same_v<Token, small_struct>) {
      const std::uint32_t low = given.parts[0] | std::uint32_t{given.parts[1]} << 16U;
      const small_struct whole = token(low);
      const bool intact = whole.parts[2] == given.parts[2] && whole.parts[3] == given.parts[3] &&
                          whole.parts[4] == given.parts[4];
      return intact ? low : no_token;
    } else {
      const auto low = static_cast<std::uint32_t>(given - token(0));
      return token(low) == given ? low : no_token;
    }
  }

  [[nodiscard]] std::vector<std::uint32_t> numbers(const std::vector<Token>& tokens) const {
    std::vector<std::uint32_t> found;
    found.reserve(tokens.size());
    for (const Token& given : tokens) {
      found.push_back(number(given));
    }
    return found;
  }
};

}  // namespace crosswave::unit

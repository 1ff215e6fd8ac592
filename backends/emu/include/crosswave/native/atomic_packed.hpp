#pragma once

namespace crosswave::native {

inline constexpr bool has_packed_add = false;

template <class Pair>
Pair add_packed(Pair& cell, Pair operand) = delete;

}  // namespace crosswave::native

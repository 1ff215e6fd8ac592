#pragma once

namespace crosswave::ranks::tag {

inline constexpr int to_leader = 1;
inline constexpr int from_leader = 2;
inline constexpr int liveness = 3;
inline constexpr int first_channel = 16;

}  // namespace crosswave::ranks::tag

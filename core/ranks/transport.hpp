// The little that ranks need of MPI. Nothing here blocks, except start() and stop().
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace crosswave::ranks::transport {

struct world {
  int own = 0;
  std::vector<std::string> hosts;  // by rank
  std::string library;
};

world start();
void stop();
[[noreturn]] void abort(int exit_code);

struct letter {
  int from;
  std::string text;
};

inline constexpr int anybody = -1;

// Letters between two ranks with one tag arrive in order.
void post(int to, int tag, std::string text);
std::optional<letter> collect(int from, int tag);

// True when every posted letter has left.
bool all_posted();

// Each returns a function that says whether the buffer is free again.
std::function<bool()> send(int to, int tag, const void* data, std::size_t bytes);
std::function<bool()> receive(int from, int tag, void* data, std::size_t bytes);

}  // namespace crosswave::ranks::transport

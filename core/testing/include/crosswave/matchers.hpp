// Matchers that assert once for a whole buffer and keep the report short.
#pragma once

#include <catch2/catch_tostring.hpp>

#include <cstddef>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

namespace crosswave::testing {

// How the elements of a buffer differ from what was wanted. Catch2 prints it in one line.
struct differences {
  std::size_t count = 0;
  std::string summary;

  // True if there are none.
  explicit operator bool() const { return count == 0; }
};

// Compares got[i] with wanted(i), floating-point values bit for bit. Use it as CHECK(matches(...)).
template <class T, class Wanted>
  requires std::is_invocable_v<const Wanted&, std::size_t>
differences matches(const std::vector<T>& got, const Wanted& wanted) {
  differences found;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const T expected = static_cast<T>(wanted(i));
    bool same = false;
    if constexpr (std::is_floating_point_v<T>) {
      same = std::memcmp(static_cast<const void*>(&got[i]), static_cast<const void*>(&expected),
                         sizeof(T)) == 0;
    } else {
      same = got[i] == expected;
    }
    if (!same && found.count++ == 0) {
      found.summary = "first at [" + std::to_string(i) + "]: got " +
                      Catch::StringMaker<T>::convert(got[i]) + ", wanted " +
                      Catch::StringMaker<T>::convert(expected);
    }
  }
  found.summary = std::to_string(found.count) + " of " + std::to_string(got.size()) + " differ" +
                  (found.count == 0 ? "" : "; " + found.summary);
  return found;
}

template <class T>
differences matches(const std::vector<T>& got, const std::vector<T>& wanted) {
  if (got.size() != wanted.size()) {
    return {1, "got " + std::to_string(got.size()) + " elements, wanted " +
                   std::to_string(wanted.size())};
  }
  return matches(got, [&](std::size_t i) { return wanted[i]; });
}

}  // namespace crosswave::testing

template <>
struct Catch::StringMaker<crosswave::testing::differences> {
  static std::string convert(const crosswave::testing::differences& found) { return found.summary; }
};

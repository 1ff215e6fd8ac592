// Plain memory accesses. On a GPU, load() and store() are the bare access. The emulator sees them,
// so it can check their bounds, time them and inject faults; it cannot see a raw dereference.
#pragma once

#include <crosswave/native/intrinsics.hpp>

#include <cstdint>
#include <type_traits>

namespace crosswave {

template <class T>
CROSSWAVE_DEVICE T load(const T& object, site where = site::current()) {
  return native::plain_load(object, where);
}

template <class T>
CROSSWAVE_DEVICE void store(T& object, std::type_identity_t<T> value,
                            site where = site::current()) {
  native::plain_store(object, value, where);
}

// Travels to the memory that holds the word, past every cache in front of the link to it.
CROSSWAVE_DEVICE std::uint64_t load_uncached(const std::uint64_t& word,
                                             site where = site::current()) {
  return native::load_uncached(word, where);
}

}  // namespace crosswave

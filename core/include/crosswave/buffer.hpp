#pragma once

#include <crosswave/allocation.hpp>
#include <crosswave/machine.hpp>

#include <cstddef>
#include <source_location>
#include <span>
#include <type_traits>
#include <vector>

namespace crosswave {

// The part of buffer<T> that does not depend on T.
class buffer_base {
 public:
  buffer_base(const buffer_base&) = delete;
  buffer_base(buffer_base&&) = default;
  buffer_base& operator=(const buffer_base&) = delete;
  buffer_base& operator=(buffer_base&&) = default;

  [[nodiscard]] const device& gpu() const { return gpu_; }

  // Sets every byte to zero, and returns when that is done.
  void clear();

 protected:
  buffer_base(const device& gpu, std::size_t count, std::size_t element_bytes, memory kind,
              const std::source_location& where);
  ~buffer_base() = default;

  void write_bytes(std::span<const std::byte> bytes);
  void read_bytes(std::span<std::byte> bytes) const;
  [[nodiscard]] std::byte* device_bytes() const { return storage_.data(); }
  [[nodiscard]] std::byte* host_bytes() const;
  [[nodiscard]] std::size_t size_bytes() const { return storage_.size(); }

 private:
  device gpu_;
  allocation storage_;
};

// An array that kernels can reach. write(), read() and clear() wait for no stream: finish() the
// streams that use the buffer first.
template <class T>
class buffer : public buffer_base {
  static_assert(std::is_trivially_copyable_v<T>, "a buffer's elements are copied as bytes");

 public:
  // Every byte starts at zero.
  buffer(const device& gpu, std::size_t count, memory kind = memory::device,
         std::source_location where = std::source_location::current())
      : buffer_base{gpu, count, sizeof(T), kind, where} {
    clear();
  }

  buffer(const device& gpu, const std::vector<T>& values, memory kind = memory::device,
         std::source_location where = std::source_location::current())
      : buffer_base{gpu, values.size(), sizeof(T), kind, where} {
    write(values);
  }

  [[nodiscard]] std::size_t size() const { return size_bytes() / sizeof(T); }

  // For kernels and copies.
  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(device_bytes()); }
  [[nodiscard]] std::span<T> view() const { return {data(), size()}; }

  // For the host. Throws for device memory.
  [[nodiscard]] std::span<T> on_host() const {
    return {reinterpret_cast<T*>(host_bytes()), size()};
  }

  // Replaces the first elements.
  void write(std::span<const T> values) { write_bytes(std::as_bytes(values)); }

  [[nodiscard]] std::vector<T> read() const {
    std::vector<T> values(size());
    read_bytes(std::as_writable_bytes(std::span{values}));
    return values;
  }
};

}  // namespace crosswave

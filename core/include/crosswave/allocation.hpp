#pragma once

#include <crosswave/machine.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <source_location>

namespace crosswave {

enum class page_size : std::uint8_t { ordinary, huge };

// Pageable host memory straight from the operating system. A page is placed, and takes memory,
// only when it is first touched.
class host_pages {
 public:
  // Huge pages are asked for, not promised: see huge_page_share().
  host_pages(std::size_t bytes, page_size wanted);

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return bytes_; }

 private:
  std::shared_ptr<void> mapping_;
  std::byte* data_ = nullptr;
  std::size_t bytes_;
};

// From 0 to 1: how much of the touched memory in the mapping around `address` is on huge pages.
double huge_page_share(const void* address);

// How much more host memory this process can take: the least of what the system and the process's
// control group have left.
std::uint64_t available_host_memory();

// Untyped memory that devices can reach, with undefined contents. Freeing it may wait for all
// queued work, so let it outlive any closed gate.
class allocation {
 public:
  allocation(const device& gpu, std::size_t bytes, memory kind,
             std::source_location where = std::source_location::current());

  // Registers the pages.
  allocation(const device& gpu, const host_pages& pages,
             std::source_location where = std::source_location::current());

  // For kernels and copies.
  [[nodiscard]] std::byte* data() const { return data_; }

  // For the host; null for device memory.
  [[nodiscard]] std::byte* host_data() const { return host_data_; }

  [[nodiscard]] std::size_t size() const { return bytes_; }

 private:
  void register_pages(const device& gpu, const host_pages& pages);

  std::shared_ptr<void> owner_;
  std::byte* data_ = nullptr;
  std::byte* host_data_ = nullptr;
  std::size_t bytes_;
};

}  // namespace crosswave

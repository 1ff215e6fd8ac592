#include <crosswave/allocation.hpp>
#include <crosswave/sizes.hpp>

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

namespace crosswave {
namespace {

constexpr std::size_t huge_page_bytes = 2 * mebibyte;

// The number after `key` on the next line that starts with it.
std::optional<std::uint64_t> next_field(std::istream& lines, std::string_view key) {
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(key)) {
      return std::stoull(line.substr(key.size()));
    }
  }
  return std::nullopt;
}

// What is left under the memory limits of the process's control group and its ancestors. File
// cache counts as free, since the kernel gives it up.
std::uint64_t room_in_control_group() {
  std::string group;
  std::ifstream membership{"/proc/self/cgroup"};
  for (std::string line; std::getline(membership, line);) {
    group = line.starts_with("0::") ? line.substr(3) : group;
  }
  std::uint64_t room = std::numeric_limits<std::uint64_t>::max();
  for (;; group.erase(group.rfind('/'))) {
    const std::string folder = "/sys/fs/cgroup" + group;
    std::uint64_t limit = 0;
    if (std::ifstream{folder + "/memory.max"} >> limit) {
      std::ifstream statistics{folder + "/memory.stat"};
      room = std::min(room, limit - std::min(limit, next_field(statistics, "anon ").value_or(0)));
    }
    if (group.empty()) {
      return room;
    }
  }
}

}  // namespace

host_pages::host_pages(std::size_t bytes, page_size wanted) : bytes_{bytes} {
  const std::size_t alignment = wanted == page_size::huge ? huge_page_bytes : 1;
  const std::size_t mapped = round_up(bytes, alignment) + alignment;
  void* const start =
      mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) {
    throw error{failure::out_of_memory,
                fmt::format("cannot map {} of host memory", size_text(bytes))};
  }
  mapping_ = {start, [mapped](void* address) { munmap(address, mapped); }};
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  data_ = static_cast<std::byte*>(start) + (round_up(address, alignment) - address);
  if (wanted == page_size::huge) {
    madvise(start, mapped, MADV_HUGEPAGE);
  }
}

double huge_page_share(const void* address) {
  const auto wanted = reinterpret_cast<std::uintptr_t>(address);
  std::ifstream mappings{"/proc/self/smaps"};
  for (std::string line; std::getline(mappings, line);) {
    char* rest = nullptr;
    const std::uint64_t begin = std::strtoull(line.c_str(), &rest, 16);
    if (*rest == '-' && begin <= wanted && wanted < std::strtoull(rest + 1, nullptr, 16)) {
      const auto resident = static_cast<double>(next_field(mappings, "Rss:").value_or(0));
      const auto huge = static_cast<double>(next_field(mappings, "AnonHugePages:").value_or(0));
      return resident > 0 ? huge / resident : 0;
    }
  }
  return 0;
}

std::uint64_t available_host_memory() {
  std::ifstream statistics{"/proc/meminfo"};
  const std::uint64_t kibibytes = next_field(statistics, "MemAvailable:").value_or(largest_size);
  return std::min(kibibytes * kibibyte, room_in_control_group());
}

allocation::allocation(const device& gpu, std::size_t bytes, memory kind,
                       std::source_location where)
    : bytes_{bytes} {
  if (bytes == 0) {
    return;
  }
  blaming(where, [&] {
    if (kind == memory::registered) {
      register_pages(gpu, host_pages{bytes, page_size::ordinary});
      return;
    }
    owner_ = {backend::allocate(gpu.ordinal(), bytes, kind),
              [ordinal = gpu.ordinal(), kind](void* address) {
                backend::release(ordinal, address, kind);
              }};
    data_ = static_cast<std::byte*>(owner_.get());
    host_data_ = kind == memory::pinned || kind == memory::managed ? data_ : nullptr;
  });
}

allocation::allocation(const device& gpu, const host_pages& pages, std::source_location where)
    : bytes_{pages.size()} {
  blaming(where, [&] { register_pages(gpu, pages); });
}

void allocation::register_pages(const device& gpu, const host_pages& pages) {
  data_ =
      static_cast<std::byte*>(backend::register_host(gpu.ordinal(), pages.data(), pages.size()));
  host_data_ = pages.data();
  owner_ = {host_data_, [ordinal = gpu.ordinal(), pages](void* /*address*/) {
              backend::unregister_host(ordinal, pages.data());
            }};
}

}  // namespace crosswave

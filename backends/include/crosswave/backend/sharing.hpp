// Device memory across processes. Whatever these calls return is released with its last copy.
#pragma once

#include <crosswave/backend/types.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace crosswave::backend {

enum class sharing : std::uint8_t {
  same_host,  // inter-process handles
  fabric,     // also between hosts that one GPU fabric joins
};

// Names memory, or a multicast object, to another process of the same user. Plain bytes.
struct memory_token {
  std::array<std::byte, 64> handle{};
  std::uint64_t bytes = 0;
  sharing via = sharing::same_host;
};

struct shared_memory {
  std::shared_ptr<std::byte> address;
  memory_token token;
};

// Each is empty if the device has the ability, and otherwise says what is missing.
std::string why_no_fabric(int device);
std::string why_no_multicast(int device);

// At least `bytes`, with undefined contents. Keep it until every importer has let go. Within one
// host, `kind` may also be memory::device_coherent.
shared_memory allocate_shared(int device, std::size_t bytes, sharing via,
                              memory kind = memory::device);

// Maps another process's memory for `device`.
std::shared_ptr<std::byte> import_shared(int device, const memory_token& token);

// One address whose stores reach a replica on every member device; see multicast_store(). The
// steps come in the order below, and every member ends one before any member begins the next.
class multicast_group {
 public:
  // One process creates it, for replicas as large as `replica`.
  multicast_group(const memory_token& replica, unsigned members);

  // The others open it by its token.
  explicit multicast_group(const memory_token& group);

  [[nodiscard]] const memory_token& token() const { return token_; }

  void join(int device);

  // `replica` is fabric memory of the joined device. `member` differs in every process.
  void bind(const shared_memory& replica, unsigned member);

  std::byte* map();

 private:
  struct state;

  std::shared_ptr<state> state_;
  memory_token token_;
};

// Whether the MPI library in this process accepts addresses in device memory. Ask after MPI starts.
bool mpi_takes_device_memory();

}  // namespace crosswave::backend

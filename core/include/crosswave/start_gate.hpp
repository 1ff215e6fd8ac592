#pragma once

#include <crosswave/buffer.hpp>
#include <crosswave/stream.hpp>

#include <cstdint>
#include <span>

namespace crosswave {

namespace detail {
struct gate_flags {
  std::uint64_t openings;
  std::uint64_t expired;
};
}  // namespace detail

// Holds streams back while the host queues their work, then lets all go at once. So queueing stays
// out of timings, and kernels start together. It can be closed and opened again and again.
//
// While it holds a stream, do not allocate, free or launch a kernel that was not preloaded: each
// may wait for the device. Declare it after the buffers and streams, so that it opens before they
// are destroyed.
class start_gate {
 public:
  // `gpus` are the devices whose streams it will hold; at least one.
  explicit start_gate(std::span<const device> gpus, seconds limit = seconds{10});
  start_gate(const start_gate&) = delete;
  start_gate& operator=(const start_gate&) = delete;
  ~start_gate() { open(); }

  // What is queued on `queue` after this waits for the next open(), or for the limit.
  void hold(stream& queue);
  void open();

  // True if a stream has ever gone on because the limit passed. Ask after the streams finish.
  [[nodiscard]] bool expired() const;

 private:
  seconds limit_;
  buffer<detail::gate_flags> flags_;
  std::uint64_t openings_ = 0;
};

// True where a launch returns only when its kernel is done, as under a debugger. No gate can work
// there, and no two kernels run side by side.
bool launches_block(const device& gpu);

}  // namespace crosswave

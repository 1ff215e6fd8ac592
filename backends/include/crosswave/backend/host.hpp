// The host side of the backend contract. Each call names its device or stream: there is no current
// device. Calls throw crosswave::error. Tests use the owning types of <crosswave/crosswave.hpp>.
#pragma once

#include <crosswave/backend/attributes.hpp>
#include <crosswave/backend/types.hpp>
#include <crosswave/native/base.hpp>

#include <chrono>
#include <cstddef>
#include <functional>
#include <source_location>
#include <string>

namespace crosswave {
using seconds = std::chrono::duration<double>;
}

namespace crosswave::backend {

struct stream_handle {
  int device = 0;
  native::stream native = nullptr;
};

struct event_handle {
  int device = 0;
  native::event native = nullptr;
};

// One instantiation of the kernel entry point; see native::handle_of().
struct kernel_handle {
  const void* entry = nullptr;
};

// Never starts the GPU runtime.
build_attributes build();
runtime_versions versions();

// At least 1: throws failure::no_device where there is no driver or no GPU.
int device_count();
device_attributes attributes(int device);
link_attributes link(int from, int to);

// Lets `from` reach the memory of `to`. Safe to repeat.
void enable_peer(int from, int to);

std::uint64_t free_memory(int device);

// Every kind but memory::registered. The contents are undefined.
void* allocate(int device, std::size_t bytes, memory kind);

// May wait for all queued work, so never call it behind a closed gate.
void release(int device, void* address, memory kind) noexcept;

// Pins the pages for every device, and returns their address as devices see it.
void* register_host(int device, void* address, std::size_t bytes);
void unregister_host(int device, void* address) noexcept;

// Streams never wait for each other unless an event says so.
stream_handle create_stream(int device);
void destroy(stream_handle stream) noexcept;
bool is_idle(stream_handle stream);

// Gives up on a stream that will not finish: from now on nothing waits for it. Returns what the
// backend knows about the cause.
std::string abandon(stream_handle stream);

event_handle create_event(int device);
void destroy(event_handle event) noexcept;

// The event and the stream belong to one device.
void record(event_handle event, stream_handle stream);

// Later work on `stream` waits for the latest record of `event`, which may be on another device.
void wait_for(stream_handle stream, event_handle event);
bool has_happened(event_handle event);

// Both have happened, on one device.
seconds elapsed(event_handle start, event_handle end);

// Queued on the copy engine of the stream's device. With pageable host memory on either side, the
// call may block until the copy is done. `where` is for the race checker's reports.
void copy(stream_handle stream, void* destination, const void* source, std::size_t bytes,
          const std::source_location& where = std::source_location::current());
void fill(stream_handle stream, void* destination, std::byte value, std::size_t bytes,
          const std::source_location& where = std::source_location::current());

// `functor` points to the kernel's value, which is copied before the call returns.
void launch(stream_handle stream, kernel_handle kernel, launch_shape shape, const void* functor);

// Loads the kernel's code now. A first launch that loads it waits for running kernels, and so
// deadlocks behind one that spins.
void preload(int device, kernel_handle kernel);

// How many blocks of this kernel fit on the otherwise idle device at once.
std::uint64_t resident_blocks(int device, kernel_handle kernel, unsigned block_threads);

// Polls `ready` while the devices work; false if `timeout` passes first. This is the only way for
// the host to wait: emulated devices make progress nowhere else.
bool poll_until(const std::function<bool()>& ready, seconds timeout);

// Runs body(0) to body(count - 1) side by side with each other and with queued kernels, and
// returns when all have. The bodies may use atomics and poll_until(), and must not throw.
void run_host_threads(unsigned count, const std::function<void(unsigned)>& body);

}  // namespace crosswave::backend

// The host's way into a queue that kernels are using.
#pragma once

#include <crosswave/backend/host.hpp>
#include <crosswave/wave_queue.hpp>

namespace crosswave {

// The storage must be memory on which the host's and the device's atomics work together: managed
// memory with concurrent access, or host memory with native atomics. Any thread may call.
template <class Token, class Ordering = queue_ordering<scope::system>>
class host_port {
  using queue_end = detail::queue_end;

 public:
  // `timeout` bounds each wait.
  host_port(detail::queue_ring<Token, Ordering> ring, seconds timeout)
      : ring_{ring}, timeout_{timeout} {}

  // As those of wave_queue, for one token.
  [[nodiscard]] queue_status enqueue(const Token& token) const {
    return put({ring_.template reserve<queue_end::tail>(1), 1}, token);
  }
  [[nodiscard]] queue_status try_enqueue(const Token& token) const {
    return put(ring_.template try_reserve<queue_end::tail>(1), token);
  }
  [[nodiscard]] dequeued<Token> dequeue() const {
    return take({ring_.template reserve<queue_end::head>(1), 1});
  }
  [[nodiscard]] dequeued<Token> try_dequeue() const {
    return take(ring_.template try_reserve<queue_end::head>(1));
  }

 private:
  [[nodiscard]] queue_status put(detail::ticket_run run, const Token& token) const {
    const detail::queue_place place = ring_.layout.place_of(run.first);
    const queue_status status = wait(run, [&] { return ring_.is_vacant(place); });
    if (status == queue_status::done) {
      ring_.template fill<Ordering::publish_order>(place, token);
    }
    return status;
  }

  [[nodiscard]] dequeued<Token> take(detail::ticket_run run) const {
    const detail::queue_place place = ring_.layout.place_of(run.first);
    dequeued<Token> taken;
    bool has_token = false;  // poll_until() may ask again after a success
    taken.status =
        wait(run, [&] { return has_token = has_token || ring_.take(place, taken.token); });
    return taken;
  }

  [[nodiscard]] queue_status wait(detail::ticket_run run,
                                  const std::function<bool()>& ready) const {
    if (run.count == 0) {
      return queue_status::refused;
    }
    bool served = false;
    if (backend::poll_until([&] { return (served = served || ready()) || ring_.is_broken(); },
                            timeout_) &&
        served) {
      return queue_status::done;
    }
    ring_.mark_broken();
    return queue_status::timed_out;
  }

  detail::queue_ring<Token, Ordering> ring_;
  seconds timeout_;
};

}  // namespace crosswave

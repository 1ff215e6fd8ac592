#include "machine.hpp"

#include "stream.hpp"

#include <crosswave/backend/error.hpp>

namespace crosswave::emulator {

machine* current_machine = nullptr;

machine& machine_from_environment() {
  // Never destroyed, so that static streams and buffers can outlive main().
  static auto* const configured = new machine{configuration::from_environment()};
  current_machine = configured;
  return *configured;
}

bool machine::run_until(const std::function<bool()>& done, seconds timeout) {
  try {
    const std::optional<stall> stalled = tasks.run_until(done, timeout.count() * 1e9);
    last_stall = stalled.value_or(last_stall);
    return !stalled;
  } catch (...) {
    cancel_all_work();
    throw;
  }
}

void machine::finish_or_cancel(const std::function<bool()>& done) noexcept {
  if (done()) {
    return;
  }
  try {
    if (!run_until(done, seconds{60})) {
      throw error{failure::timed_out, "work that nobody waited for never ended: " + stall_report()};
    }
  } catch (...) {
    cancel_all_work();
    if (std::uncaught_exceptions() == 0) {
      tasks.report_fault(std::current_exception());
    }
  }
}

void machine::cancel_all_work() noexcept {
  tasks.forget_all_tasks();
  blocks.cancel_all();
  for (stream* queue : streams) {
    queue->cancel();
  }
  busy_streams = 0;
}

scoped_machine::scoped_machine(configuration wanted)
    : own_{std::make_unique<machine>(std::move(wanted))},
      previous_{std::exchange(current_machine, own_.get())} {}

scoped_machine::~scoped_machine() {
  own_->cancel_all_work();
  current_machine = previous_;
}

}  // namespace crosswave::emulator

// What the emulator does when a kernel touches memory: checks, link traffic and faults.
#include "link_model.hpp"
#include "machine.hpp"
#include "rendezvous.hpp"

#include <crosswave/native/atomic.hpp>

#include <fmt/format.h>

namespace crosswave::emulator {
namespace {

// After this many atomics in a row that change nothing, a thread counts as spinning.
constexpr unsigned polls_before_spinning = 64;

channel& channel_for(grid& kernel, int place, direction way) {
  const flow path = way == direction::read ? flow{place, kernel.device, kernel.device}
                                           : flow{kernel.device, place, kernel.device};
  for (channel& known : kernel.channels) {
    if (known.way == way && known.path.source == path.source &&
        known.path.destination == path.destination) {
      return known;
    }
  }
  return kernel.channels.emplace_back(channel{path, way, delivery_on(the_machine().setup, path)});
}

// Null for the thread's own variables, for shared memory, and on the host.
const route* route_to(const void* address, std::size_t bytes, const site& where) {
  const worker* const self = running_worker();
  if (self == nullptr || self->home->kernel->device == host) {
    return nullptr;
  }
  grid& kernel = *self->home->kernel;
  for (const route& known : kernel.routes) {
    if (known.target.holds(address, bytes)) {
      return &known;
    }
  }
  const region shared{reinterpret_cast<std::uintptr_t>(self->home->shared),
                      kernel.code->shared_bytes};
  if (shared.holds(address, bytes) || self->holds_on_stack(address)) {
    return nullptr;
  }
  const region* const target = the_machine().addresses.find(address);
  if (target == nullptr || !target->holds(address, bytes)) {
    fail_thread(where, fmt::format("touches {} bytes outside every allocation", bytes));
  }
  if (target->place != host && target->place != kernel.device && target->kind != memory::managed &&
      !the_machine().enabled_peers.contains({kernel.device, target->place})) {
    fail_thread(where, fmt::format("touches the memory of device {} without enabling peer access",
                                   target->place));
  }
  return &kernel.routes.emplace_back(
      route{*target,
            {&channel_for(kernel, target->place, direction::read),
             &channel_for(kernel, target->place, direction::write)}});
}

void check_alignment(const void* address, std::size_t bytes, const site& where) {
  if (running_worker() != nullptr && reinterpret_cast<std::uintptr_t>(address) % bytes != 0) {
    fail_thread(where, fmt::format("makes a misaligned {}-byte access", bytes));
  }
}

}  // namespace

delivery note_access(const void* address, std::size_t bytes, direction way, const site& where) {
  const route* const found = route_to(address, bytes, where);
  if (found == nullptr) {
    return delivery::intact;
  }
  channel& link = *found->channels.at(static_cast<std::size_t>(way));
  link.bytes += bytes;
  if (way == direction::write) {
    the_machine().tasks.note_progress();
  }
  // A corrupting link spoils one word in each kernel.
  return link.next_delivery == delivery::corrupted
             ? std::exchange(link.next_delivery, delivery::intact)
             : link.next_delivery;
}

void begin_atomic(const atomic_access& access) {
  if (running_worker() != nullptr && calling_thread().thread.doing == activity::running) {
    calling_thread().thread.where = access.where;
  }
  preempt();
  check_alignment(access.cell, access.bytes, access.where);
  route_to(access.cell, access.bytes, access.where);
}

void note_fence(scope /*reach*/, order /*ordering*/, const site& /*where*/) { preempt(); }

void end_atomic(const atomic_access& access, atomic_kind /*kind*/, bool changed) {
  if (changed) {
    the_machine().tasks.note_change(access.cell);
  }
  worker* const self = running_worker();
  if (self == nullptr) {
    return;
  }
  if (self->thread.spin_depth > 0) {
    self->polled_cells.push_back(access.cell);
    return;
  }
  self->thread.fruitless_polls = changed ? 0 : self->thread.fruitless_polls + 1;
  mark_spinning(*self, self->thread.fruitless_polls >= polls_before_spinning);
}

}  // namespace crosswave::emulator

namespace crosswave::native {

std::uint64_t load_uncached(const std::uint64_t& word, site where) {
  if (const emulator::route* const found = emulator::route_to(&word, sizeof word, where)) {
    emulator::worker& self = emulator::calling_thread();
    self.thread.latency +=
        emulator::round_trip_nanoseconds(emulator::the_machine().setup, found->channels[0]->path);
    double& longest = self.home->kernel->longest_latency;
    longest = std::max(longest, self.thread.latency);
  }
  return plain_load(word, where);
}

}  // namespace crosswave::native

#include "stream.hpp"

#include "link_model.hpp"
#include "machine.hpp"

#include <cstring>

namespace crosswave::emulator {
namespace {

void deliver(const copy_work& item) {
  const delivery outcome = delivery_on(the_machine().setup, item.path);
  if (outcome != delivery::dropped) {
    std::memmove(item.destination, item.source, item.bytes);
  }
  if (outcome == delivery::corrupted && item.bytes > 0) {
    corrupt(static_cast<std::byte*>(item.destination) + item.bytes / 16 * 8);
  }
}

}  // namespace

stream::stream(int device)
    : device_{device}, position_{the_machine().streams.insert(the_machine().streams.end(), this)} {}

stream::~stream() { the_machine().streams.erase(position_); }

void stream::enqueue(work item) {
  if (queue_.empty()) {
    ++the_machine().busy_streams;
    if (!has_fault(the_machine().setup, fault::effect::hang, device_)) {
      the_machine().tasks.make_ready(*this);
    }
  }
  queue_.push_back(std::move(item));
}

void stream::step() {
  if (std::exchange(begun_, false)) {
    finish();
  }
  if (!queue_.empty()) {
    begun_ = true;
    std::visit([this](const auto& item) { begin(item); }, queue_.front());
  }
}

void stream::cancel() {
  for (const work& item : queue_) {
    if (const auto* const wait = std::get_if<wait_work>(&item)) {
      wait->target->waiting_streams.clear();
    }
  }
  queue_.clear();
  begun_ = false;
}

void stream::begin(const copy_work& item) {
  machine& emulated = the_machine();
  emulated.tasks.make_ready_at(
      *this, emulated.tasks.now() + transfer_nanoseconds(emulated.setup, item.path, item.bytes));
}

void stream::begin(const fill_work& /*item*/) {
  the_machine().tasks.make_ready_at(*this, the_machine().tasks.now());
}

void stream::begin(const record_work& /*item*/) { the_machine().tasks.make_ready(*this); }

void stream::begin(const wait_work& item) {
  if (item.target->time) {
    the_machine().tasks.make_ready(*this);
  } else {
    item.target->waiting_streams.push_back(this);
  }
}

void stream::begin(const std::unique_ptr<grid>& item) {
  item->device = device_;
  item->stream = this;
  item->start = the_machine().tasks.now();
  the_machine().blocks.start(*item);
}

void stream::finish() {
  machine& emulated = the_machine();
  const work& item = queue_.front();
  if (const auto* const copy = std::get_if<copy_work>(&item)) {
    deliver(*copy);
  } else if (const auto* const fill = std::get_if<fill_work>(&item)) {
    std::memset(fill->destination, std::to_integer<int>(fill->value), fill->bytes);
  } else if (const auto* const record = std::get_if<record_work>(&item)) {
    record->target->time = emulated.tasks.now();
    for (task* waiting : std::exchange(record->target->waiting_streams, {})) {
      emulated.tasks.make_ready(*waiting);
    }
  }
  queue_.pop_front();
  emulated.busy_streams -= queue_.empty() ? 1U : 0U;
  emulated.tasks.note_progress();
}

}  // namespace crosswave::emulator

// What a group of threads can do on behalf of its PE.
#pragma once

#include <crosswave/collectives/call.hpp>
#include <crosswave/collectives/meeting.hpp>
#include <crosswave/collectives/relay.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace crosswave::collectives {

// The layout of a heap's header.
namespace header {
inline constexpr std::uint64_t stage_bytes = std::uint64_t{16} << 10U;
inline constexpr symmetric<meeting_place> barriers{0};
inline constexpr symmetric<meeting_place> syncs{sizeof(meeting_place)};
inline constexpr symmetric<std::byte> stages{heap_header_bytes - 2 * stage_bytes};
static_assert(2 * sizeof(meeting_place) <= stages.offset);
}  // namespace header

// Every thread of the group makes one, and makes every call on it. One group at a time stands for
// a PE. A wait that outlasts the team's patience returns, and the host then reports who was absent.
template <class Group, class Orders = barrier_orders>
class member {
 public:
  CROSSWAVE_DEVICE member(const team& pes, const thread& self)
      : pes_{&pes}, group_{self}, barriers_{pes, header::barriers}, syncs_{pes, header::syncs} {}

  constexpr const Group& group() const { return group_; }

  // No PE leaves before all have arrived, and what any of them wrote before is visible after.
  CROSSWAVE_DEVICE void barrier() { barriers_.arrive_and_wait(group_); }

  // No PE leaves before all have arrived. For a group within one block.
  CROSSWAVE_DEVICE void sync() { syncs_.arrive_and_wait(group_); }

  // Writes to another PE, which may read the data after a barrier or a signal.
  template <class T>
  CROSSWAVE_DEVICE void put(symmetric<T> destination, symmetric<T> source, std::uint64_t count,
                            unsigned pe) const {
    transfer(destination, pe, source, pes_->me, count);
  }

  template <class T>
  CROSSWAVE_DEVICE void get(symmetric<T> destination, symmetric<T> source, std::uint64_t count,
                            unsigned pe) const {
    transfer(destination, pes_->me, source, pe, count);
  }

  // Sets another PE's flag, after everything that the group has done so far.
  CROSSWAVE_DEVICE void signal(symmetric<std::uint64_t> flag, std::uint64_t value,
                               unsigned pe) const {
    sync_whole_group();
    if (group_.all().rank == 0) {
      atomic_store<scope::system, order::release>(*pes_->address(flag, pe), value);
    }
  }

  // Until this PE's flag is at least `value`. `pe` is the one that is to signal.
  CROSSWAVE_DEVICE void wait(symmetric<std::uint64_t> flag, std::uint64_t value,
                             unsigned pe) const {
    if (group_.all().rank == 0) {
      await_flag<scope::system, order::acquire>(*pes_, *pes_->own(flag), value, pe);
    }
    sync_whole_group();
  }

  CROSSWAVE_DEVICE void run(const call& request) {
    if (request.what == collective::sync) {
      sync();
      return;
    }
    const bool moves = moves_data(request.what);
    const bool staged = moves && suits_stage(request.source_bytes(pes_->size));
    const symmetric<std::byte> source = staged ? stage(request) : request.source;
    barrier();
    if (!moves) {
      return;
    }
    move_data(request, source, staged);
    if (staged) {
      group_.sync();
    } else {
      barrier();
    }
  }

 private:
  CROSSWAVE_DEVICE void sync_whole_group() const {
    static_assert(!std::is_same_v<Group, grid_group>, "put, get, signal and wait need one block");
    group_.sync();
  }

  template <class T>
  CROSSWAVE_DEVICE void transfer(symmetric<T> destination, unsigned to, symmetric<T> source,
                                 unsigned from, std::uint64_t count) const {
    static_assert(alignof(T) % 2 == 0, "the smallest piece that travels is two bytes");
    sync_whole_group();
    copy(*pes_, {{{destination.offset}, to}, {{source.offset}, from}, count * sizeof(T)},
         group_.all());
    sync_whole_group();
  }

  // Staging pays while it takes less time than the barrier that it saves.
  CROSSWAVE_DEVICE bool suits_stage(std::uint64_t bytes) const {
    constexpr unsigned most_packs_per_thread = 3;
    return group_.blocks() == 1 && bytes <= header::stage_bytes &&
           bytes <= group_.all().size * pack_bytes * most_packs_per_thread;
  }

  // Copies the source into the header, where peers can go on reading it after this PE has returned.
  // The two stages take turns, so a whole barrier lies between those reads and the next write.
  CROSSWAVE_DEVICE symmetric<std::byte> stage(const call& request) const {
    const symmetric<std::byte> place = header::stages + barriers_.count() % 2 * header::stage_bytes;
    group_.sync();
    copy<1>(*pes_,
            {{place, pes_->me}, {request.source, pes_->me}, request.source_bytes(pes_->size)},
            group_.all());
    return place;
  }

  // A PE pulls its own result, which needs no barrier afterwards.
  CROSSWAVE_DEVICE route pull_route(const call& request, symmetric<std::byte> source) const {
    const std::uint64_t block = request.block_bytes;
    return {.to = {request.destination, pes_->me},
            .from = {scatters(request.what) ? source + pes_->me * block : source,
                     request.what == collective::broadcast ? request.root : 0,
                     reduces(request.what) ? pes_->size : 1},
            .bytes = block};
  }

  // Where all PEs get the same result, each can make a slice of it and push that to all. No byte is
  // then read twice. Each PE starts with a different target, which spreads the load on the links.
  CROSSWAVE_DEVICE route push_route(collective what, route way) const {
    const unsigned me = pes_->me;
    way.to.count = pes_->size;
    if (what == collective::all_gather) {
      way.from.first = me;
      way.to.start.offset += me * way.bytes;
      return way;
    }
    const std::uint64_t line = group_.all().size == 1 ? pack_bytes : 8 * pack_bytes;
    const std::uint64_t slice = (way.bytes / pes_->size + line) / line * line;
    const std::uint64_t before = me * slice < way.bytes ? me * slice : way.bytes;
    way.from.start.offset += before;
    way.to.start.offset += before;
    way.bytes = way.bytes - before < slice ? way.bytes - before : slice;
    return way;
  }

  CROSSWAVE_DEVICE void move_data(const call& request, symmetric<std::byte> source,
                                  bool staged) const {
    route way = pull_route(request, source);
    share mine = group_.all();
    share turns{};  // of the blocks that make up the destination
    unsigned blocks = 1;
    if (!staged && !scatters(request.what)) {
      way = push_route(request.what, way);
    } else if (gathers(request.what)) {
      // The group splits into crews, one for each PE, so that all links work at once.
      blocks = pes_->size;
      const unsigned crew = mine.size > blocks ? mine.size / blocks : 1;
      turns = {mine.rank / crew, mine.size};
      mine = {mine.rank % crew, crew};
    }
    for (unsigned block = turns.rank; block < blocks; block += turns.size) {
      route leg = way;
      leg.from.first += block;
      leg.to.start.offset += block * way.bytes;
      if (leg.from.count == 1 && leg.bytes > std::uint64_t{mine.size} * pack_bytes) {
        copy(*pes_, leg, mine);
      } else {
        fold(*pes_, leg, mine, request.op, request.type);
      }
    }
  }

  const team* pes_;
  Group group_;
  meeting<Orders> barriers_;
  meeting<sync_orders> syncs_;
};

}  // namespace crosswave::collectives

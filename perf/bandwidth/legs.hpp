// The buffers of one traffic, and the proof that its copies did their work.
#pragma once

#include "bandwidth/plan.hpp"
#include "bandwidth/workshop.hpp"

#include <crosswave/ranks.hpp>
#include <crosswave/result.hpp>

#include <memory>
#include <vector>

namespace crosswave::bandwidth {

// The ranks that own an end of one of the transfers.
std::vector<int> ranks_in(const traffic& wanted);

// One transfer. Both of its buffers hold a guard, the slots for the timed copies, and one slot for
// the padding copies around them.
struct leg {
  transfer what;
  std::uint64_t bytes = 0;
  std::uint64_t padding_bytes = 0;
  std::uint32_t slots = 1;

  // Null where another rank owns it, or the engine has none.
  region* source = nullptr;
  region* destination = nullptr;

  // As the initiator sees them; null on other ranks.
  std::byte* from = nullptr;
  std::byte* to = nullptr;

  window current{};
  cell outcome{};

  [[nodiscard]] image timed(std::uint32_t copies) const;
  [[nodiscard]] image padding() const;
  [[nodiscard]] std::uint64_t extent() const { return padding().start_of(1); }

  // For the slots of `part`, between buffers that start at these addresses.
  [[nodiscard]] copy_job job(const image& part, const std::byte* source_start,
                             std::byte* destination_start) const;
};

// Every rank of the traffic makes the same calls.
class leg_set {
 public:
  // `sizes` holds the bytes of one copy of each transfer.
  leg_set(workshop& shop, const traffic& wanted, const std::vector<std::uint64_t>& sizes,
          std::uint64_t padding_bytes);
  leg_set(const leg_set&) = delete;
  leg_set& operator=(const leg_set&) = delete;
  ~leg_set() = default;

  [[nodiscard]] std::vector<leg>& legs() { return legs_; }
  [[nodiscard]] const ranks::group& team() const { return team_; }
  [[nodiscard]] std::uint32_t slots() const { return legs_.front().slots; }

  // True if the data must travel as messages, because some pair cannot map each other's memory.
  [[nodiscard]] bool by_messages() const { return by_messages_; }

  // What the ranks are doing, for reports of a stall.
  [[nodiscard]] std::string phase(std::string_view step) const;

  // Gives every leg data that no earlier burst has carried.
  void begin_burst();

  // Each marks the legs that fail as wrong.
  void verify_destinations(std::uint32_t copies, bool padded);
  void verify_sources();

  // Unmaps other ranks' memory, which they may free after this.
  void let_go();

 private:
  struct tokens {
    backend::memory_token source;
    backend::memory_token destination;
  };

  [[nodiscard]] std::uint32_t wanted_slots() const;
  [[nodiscard]] std::optional<backend::sharing> sharing_for(const transfer& what) const;
  [[nodiscard]] bool shares_source(std::size_t index) const;
  void lease_regions(std::span<tokens> offered);
  void connect(leg& part, const tokens& offered);
  void connect_multicast(std::span<const tokens> offered);

  workshop& shop_;
  ranks::group team_;
  std::vector<leg> legs_;
  bool by_messages_ = false;
  std::vector<std::shared_ptr<std::byte>> mappings_;
  std::vector<backend::multicast_group> multicast_groups_;
};

}  // namespace crosswave::bandwidth

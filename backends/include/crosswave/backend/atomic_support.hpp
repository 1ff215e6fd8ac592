// What a platform promises about atomics, by its vendor's documents. docs/atomics.md has the rules.
#pragma once

#include <crosswave/backend/atomic_types.hpp>
#include <crosswave/backend/attributes.hpp>

#include <optional>
#include <string>
#include <vector>

namespace crosswave {

// Where a cell lives: in a kind of memory or, with nothing, in a block's shared memory.
using cell_place = std::optional<memory>;
inline constexpr cell_place shared_memory = std::nullopt;

std::string_view name_of(const cell_place& place);

struct atomic_use {
  atomic_call call{};
  cell_place place = memory::device;
  bool stand_in = false;   // a compare-and-swap loop does the work
  bool with_host = false;  // host threads use the cell at the same time
};

// One GPU, and its way to the GPU that allocated the cell.
struct atomic_platform {
  device_attributes gpu{};
  std::optional<link_attributes> peer_link{};  // nothing if it allocated the cell itself

  // AMD's model: memory is coarse- or fine-grained, and atomics on fine-grained memory travel to
  // it.
  bool grained_memory = false;
  bool peer_link_is_pcie = false;  // matters only with grained memory
};

enum class assurance : std::uint8_t {
  promised,
  unpromised,   // it may lose updates, but trying does no harm
  unreachable,  // trying may fault or hang
};

struct atomic_promise {
  assurance level = assurance::promised;
  std::string reason{};  // names the attribute that is missing

  explicit operator bool() const { return level == assurance::promised; }
};

atomic_promise supports(const atomic_use& use, const atomic_platform& platform);

// Where floating-point atomics may differ from `old + operand` and `old < operand ? operand : old`.
struct float_rules {
  bool flushes_subnormals = false;  // in the inputs and the result of a sum, keeping the sign
  bool orders_zeros = false;        // -0 is below +0
  bool replaces_nan = false;        // any number beats a NaN in the cell
};

atomic_platform atomic_platform_of(int device, int allocating_device);

namespace backend {

// Fills in what is particular to the vendor.
void add_atomic_model(int device, int allocating_device, atomic_platform& platform);

// The vendor's own function follows one of these.
std::vector<float_rules> documented_float_rules(const atomic_call& call, const cell_place& place);

}  // namespace backend
}  // namespace crosswave

// With CROSSWAVE_MISUSE defined, each call below must fail to compile with the message above it.
// Without, the same calls are made rightly and must compile. See cmake/check_atomic_misuse.cmake.
#include <crosswave/backend/atomic_forms.hpp>

#ifdef CROSSWAVE_MISUSE
#define EITHER(right, wrong) wrong
#else
#define EITHER(right, wrong) right
#endif

namespace crosswave::sample {
namespace {

struct cells {
  int whole;
  unsigned natural;
  short narrow;
  float real;
  const int fixed;
};

[[maybe_unused]] CROSSWAVE_DEVICE void use_atomics(cells& cell) {
  // error: atomics take 32- and 64-bit integers, float and double
  fetch_add<scope::device>(EITHER(cell.whole, cell.narrow), 1);
  // error: an atomic cannot write to a const cell
  atomic_exchange<scope::device>(EITHER(cell.whole, cell.fixed), 1);
  // error: a store cannot acquire
  atomic_store<scope::device, EITHER(order::release, order::acquire)>(cell.whole, 1);
  // error: a load cannot release
  atomic_load<scope::device, EITHER(order::acquire, order::release)>(cell.whole);
  // error: and, or and xor take only integers
  fetch_xor<scope::device>(EITHER(cell.whole, cell.real), 1);
  // error: inc and dec take only 32-bit unsigned integers
  fetch_inc<scope::device>(EITHER(cell.natural, cell.whole), 1);
  // error: a relaxed fence orders nothing
  fence<scope::device, EITHER(order::acquire, order::relaxed)>();
  // error: fetch_modify is not for loads, stores and compare-and-swap
  fetch_modify<EITHER(atomic_op::add, atomic_op::store), scope::device>(cell.whole, 1);
  // error: the operation does not come in this form for this type and scope
  fetch_modify_as<atomic_form::safe, atomic_op::add, scope::device>(EITHER(cell.real, cell.whole),
                                                                    1);
  // error: no form of atomic takes this type
  fetch_modify_as<atomic_form::classic, atomic_op::add, scope::device>(
      EITHER(cell.whole, cell.narrow), 1);
}

}  // namespace
}  // namespace crosswave::sample

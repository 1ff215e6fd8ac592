// The matrix at device scope: one kernel, and several on one GPU.
#include "cases.hpp"

#define ONE_KERNEL(op) {atomic_op::op}, scope::device, arrangement::one_kernel
#define SEVERAL_KERNELS(op) {atomic_op::op}, scope::device, arrangement::several_kernels

#define DEVICE_CASES(function, op, rest, ...)                                                   \
  MATRIX_CASE("Unit_" function "_Positive", "", (ONE_KERNEL(op), all_patterns, UNWRAPPED rest), \
              __VA_ARGS__)                                                                      \
  MATRIX_CASE("Unit_" function "_Positive_Multi_Kernel", "[full]",                              \
              (SEVERAL_KERNELS(op), contended_patterns, UNWRAPPED rest), __VA_ARGS__)

#define DEVICE_CASES_PER_PATTERN(function, op, rest, ...)                                    \
  CASE_PER_PATTERN("Unit_" function "_Positive_", "SameAddress", "", (ONE_KERNEL(op)), rest, \
                   __VA_ARGS__)                                                              \
  CASE_PER_PATTERN("Unit_" function "_Positive_Multi_Kernel_", "Same_Address", "[full]",     \
                   (SEVERAL_KERNELS(op)), rest, __VA_ARGS__)

namespace crosswave::unit {

DEVICE_CASES("atomicAdd", add, (), NUMBERS)
DEVICE_CASES("atomicSub", sub, (), NUMBERS)
DEVICE_CASES("atomicInc", inc, (), unsigned int)
DEVICE_CASES("atomicDec", dec, (), unsigned int)
DEVICE_CASES("atomicCAS", compare_exchange, (), NUMBERS)
DEVICE_CASES("atomicExch", exchange, (), NUMBERS)
DEVICE_CASES_PER_PATTERN("atomicMin", min, (), NUMBERS)
DEVICE_CASES_PER_PATTERN("atomicMax", max, (), NUMBERS)
DEVICE_CASES_PER_PATTERN("atomicAnd", bit_and, (), INTEGERS)
DEVICE_CASES_PER_PATTERN("atomicOr", bit_or, (), INTEGERS)
DEVICE_CASES_PER_PATTERN("atomicXor", bit_xor, (), INTEGERS)

DEVICE_CASES("safeAtomicAdd", add, ({atomic_form::safe}), FLOATS)
DEVICE_CASES("unsafeAtomicAdd", add, ({atomic_form::unsafe}), FLOATS)
DEVICE_CASES_PER_PATTERN("safeAtomicMin", min, ({atomic_form::safe}), FLOATS)
DEVICE_CASES_PER_PATTERN("safeAtomicMax", max, ({atomic_form::safe}), FLOATS)
DEVICE_CASES_PER_PATTERN("unsafeAtomicMin", min, ({atomic_form::unsafe}), FLOATS)
DEVICE_CASES_PER_PATTERN("unsafeAtomicMax", max, ({atomic_form::unsafe}), FLOATS)

MATRIX_CASE("Unit_unsafeAtomicAdd_Positive_Packed - one kernel", "", (ONE_KERNEL(add)), half_pair,
            bfloat16_pair)
MATRIX_CASE("Unit_unsafeAtomicAdd_Positive_Packed - several kernels", "[full]",
            (SEVERAL_KERNELS(add), contended_patterns), half_pair, bfloat16_pair)

MATRIX_CASE("Unit_atomicExch_Positive_Same_Address_Compile_Time", "[full]",
            (ONE_KERNEL(exchange), {pattern::same_address}, {atomic_form::classic},
             {memory::device}, atomics::compilation::uniform_address, {1024, 1023, 511, 17, 31}),
            NUMBERS)

}  // namespace crosswave::unit

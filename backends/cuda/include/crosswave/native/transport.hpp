// These instructions need compute capability 9.0. In code built for less they do nothing.
#pragma once

#include <crosswave/native/base.hpp>

#include <cstdint>

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#define CROSSWAVE_SINCE_SM90(...) __VA_ARGS__
#else
#define CROSSWAVE_SINCE_SM90(...)
#endif

namespace crosswave::native {

CROSSWAVE_DEVICE std::uint32_t shared_address(const void* address) {
  return static_cast<std::uint32_t>(__cvta_generic_to_shared(address));
}

CROSSWAVE_DEVICE bool has_bulk_unit() { return CROSSWAVE_SINCE_SM90(true ||) false; }

CROSSWAVE_DEVICE void prepare_bulk([[maybe_unused]] std::uint64_t& arrival) {
  CROSSWAVE_SINCE_SM90(
      asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;\n"
                   "fence.proxy.async.shared::cta;" ::"r"(shared_address(&arrival)) : "memory");)
}

CROSSWAVE_DEVICE void start_bulk_load([[maybe_unused]] void* stage,
                                      [[maybe_unused]] const void* source,
                                      [[maybe_unused]] std::uint32_t bytes,
                                      [[maybe_unused]] std::uint64_t& arrival, site /*where*/) {
  CROSSWAVE_SINCE_SM90(
      asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%3], %2;\n"
                   "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
                   "[%0], [%1], %2, [%3];" ::"r"(shared_address(stage)),
                   "l"(__cvta_generic_to_global(source)), "r"(bytes),
                   "r"(shared_address(&arrival)) : "memory");)
}

CROSSWAVE_DEVICE bool bulk_load_arrived([[maybe_unused]] std::uint64_t& arrival,
                                        [[maybe_unused]] unsigned parity) {
  unsigned arrived = 0;
  CROSSWAVE_SINCE_SM90(
      asm volatile("{ .reg .pred done;\n"
                   "mbarrier.try_wait.parity.shared::cta.b64 done, [%1], %2;\n"
                   "selp.u32 %0, 1, 0, done; }" : "=r"(arrived) : "r"(shared_address(&arrival)),
                   "r"(parity) : "memory");)
  return arrived != 0;
}

CROSSWAVE_DEVICE void bulk_store([[maybe_unused]] void* destination,
                                 [[maybe_unused]] const void* stage,
                                 [[maybe_unused]] std::uint32_t bytes, site /*where*/) {
  CROSSWAVE_SINCE_SM90(
      asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;\n"
                   "cp.async.bulk.commit_group;\n"
                   "cp.async.bulk.wait_group.read 0;" ::"l"(__cvta_generic_to_global(destination)),
                   "r"(shared_address(stage)), "r"(bytes) : "memory");)
}

CROSSWAVE_DEVICE void multicast_store([[maybe_unused]] std::uint32_t& address,
                                      [[maybe_unused]] std::uint32_t value, site /*where*/) {
  CROSSWAVE_SINCE_SM90(asm volatile("multimem.st.weak.global.b32 [%0], %1;" ::"l"(
                                        __cvta_generic_to_global(&address)),
                                    "r"(value) : "memory");)
}

}  // namespace crosswave::native

#undef CROSSWAVE_SINCE_SM90

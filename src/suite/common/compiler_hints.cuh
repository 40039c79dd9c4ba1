// Hints that make AMD's compiler emit the instructions that a benchmark means to measure.
#pragma once

#include "gpu/kernel.cuh"

namespace assay::suite {

// AMD's compiler does not work out where a volatile access goes. It uses a generic instruction, which is
// slower than shared memory's own, and waits for each before the next. This tells it the address space.
template <class T>
__device__ auto& in_shared_memory(volatile T& place) {
#if ASSAY_HIP
  return *(__attribute__((address_space(3))) volatile T*)&place;
#else
  return place;
#endif
}

// Loads from L2 or the DRAM, bypassing L1.
__device__ inline uint4 load_past_l1(const uint4* address) {
#if ASSAY_HIP
  using Words __attribute__((ext_vector_type(4))) = unsigned;
  const Words words = *(__attribute__((address_space(1))) const volatile Words*)address;
  return {words.x, words.y, words.z, words.w};
#else
  return __ldcg(address);
#endif
}

// Hides the value from AMD's compiler, so that it cannot fold it. This costs no instruction.
template <class T>
__device__ T opaque(T value) {
#if ASSAY_HIP
  asm("" : "+v"(value));
#endif
  return value;
}

// Asks the L2 cache to fetch this address, without waiting for it. HIP has no such hint.
__device__ inline void prefetch([[maybe_unused]] const void* address) {
#if !ASSAY_HIP
  asm("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

}  // namespace assay::suite

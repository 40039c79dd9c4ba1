// AMD's compiler does not work out where a volatile access goes. It uses a generic instruction, which is
// slower than shared memory's own, and waits for each before the next. These tell it.
#pragma once

#include "gpu/kernel.cuh"

namespace assay::suite {

template <class T>
__device__ auto& in_shared_memory(volatile T& place) {
#if ASSAY_HIP
  return *(__attribute__((address_space(3))) volatile T*)&place;
#else
  return place;
#endif
}

// A load that L1 does not serve.
__device__ inline uint4 load_past_l1(const uint4* address) {
#if ASSAY_HIP
  using Words __attribute__((ext_vector_type(4))) = unsigned;
  const Words words = *(__attribute__((address_space(1))) const volatile Words*)address;
  return {words.x, words.y, words.z, words.w};
#else
  return __ldcg(address);
#endif
}

}  // namespace assay::suite

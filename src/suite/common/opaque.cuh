#pragma once

#include "gpu/kernel.cuh"

namespace assay::suite {

// The value, of which AMD's compiler then knows nothing. It costs no instruction.
template <class T>
__device__ T opaque(T value) {
#if ASSAY_HIP
  asm("" : "+v"(value));
#endif
  return value;
}

}  // namespace assay::suite

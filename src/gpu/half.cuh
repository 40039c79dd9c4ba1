// The 16-bit floating-point types, whose headers are slow to compile.
#pragma once

#include <cstdint>
#include <cstring>

#include "gpu/runtime.hpp"

#if ASSAY_HIP
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>
#else
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace assay::gpu {

using Bfloat16 = GPU_EITHER(__nv_bfloat16, hip_bfloat16);

template <class T>
T from_bits(std::uint16_t bits) {
  static_assert(sizeof(T) == sizeof bits);
  T value;
  std::memcpy(static_cast<void*>(&value), &bits, sizeof bits);
  return value;
}

}  // namespace assay::gpu

// The GPU vendor's library, as its compiler builds it by default: vendor::expf_row::at(x).
#pragma once

#include "accuracy/function_table.hpp"
#include "gpu/runtime.hpp"

namespace assay::accuracy::vendor {

__device__ inline float2 sine_and_cosine(float x) {
  float sine = 0;
  float cosine = 0;
  sincosf(x, &sine, &cosine);
  return make_float2(sine, cosine);
}

__device__ inline float sincosf_sin(float x) { return sine_and_cosine(x).x; }
__device__ inline float sincosf_cos(float x) { return sine_and_cosine(x).y; }

#define ASSAY_DEFINE_VENDOR_CALL(name, reference, exact, opencl, cuda) \
  struct name##_row {                                                  \
    __device__ static float at(float x) { return name(x); }            \
  };
ASSAY_FUNCTION_TABLE(ASSAY_DEFINE_VENDOR_CALL)
#undef ASSAY_DEFINE_VENDOR_CALL

}  // namespace assay::accuracy::vendor

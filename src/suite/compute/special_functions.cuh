// Six functions of a float, each in an accurate form, in the form that fast math makes of it, and in double.
// The bounds are CUDA's documented ones on [1/8, 1/2), in ULPs of the true value: where CUDA counts from the
// rounded value, they have half a ULP more. Under HIP they are OpenCL's, which AMD's library is written to:
// the full profile's, and for the fast forms those of relaxed math.
#pragma once

#include "gpu/kernel.cuh"

namespace assay::suite {

#if !ASSAY_HIP
// Unless a compiler flag adds `.ftz`, the intrinsics wrap these instructions in code for subnormals.
__device__ inline float fast_exp2(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
__device__ inline float fast_log2(float x) {
  asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
__device__ inline float fast_rsqrt(float x) {
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
__device__ inline float fast_sqrt(float x) {
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
#endif

struct Sine {
  static constexpr double accurate_bound = GPU_EITHER(2.5, 4);
  static constexpr double fast_bound = GPU_EITHER(48.2, 0x1p16);  // 2^-21.41 and 2^-11, where a ULP is 2^-27
  static __device__ float accurate(float x) { return sinf(x); }
  static __device__ float fast(float x) { return __sinf(x); }
  static __device__ double exact(double x) { return sin(x); }
};

struct Cosine {
  static constexpr double accurate_bound = GPU_EITHER(2.5, 4);
  static constexpr double fast_bound = GPU_EITHER(7.1, 0x1p13);  // 2^-21.19 and 2^-11, where a ULP is 2^-24
  static __device__ float accurate(float x) { return cosf(x); }
  static __device__ float fast(float x) { return __cosf(x); }
  static __device__ double exact(double x) { return cos(x); }
};

struct Exponential {
  static constexpr double accurate_bound = GPU_EITHER(2.5, 3);
  static constexpr double fast_bound = GPU_EITHER(2.5, 3);
  static __device__ float accurate(float x) { return expf(x); }
  static __device__ float fast(float x) { return GPU_EITHER(fast_exp2(x * 1.44269504F), __expf(x)); }
  static __device__ double exact(double x) { return exp(x); }
};

struct Logarithm {
  static constexpr double accurate_bound = GPU_EITHER(1.5, 3);
  static constexpr double fast_bound = GPU_EITHER(3.5, 3);
  static __device__ float accurate(float x) { return logf(x); }
  static __device__ float fast(float x) { return GPU_EITHER(fast_log2(x) * 0.693147181F, __logf(x)); }
  static __device__ double exact(double x) { return log(x); }
};

// CUDA's rsqrtf is the approximation already, so the accurate form is the correctly rounded one.
struct ReciprocalRoot {
  static constexpr double accurate_bound = GPU_EITHER(0.5, 2);
  static constexpr double fast_bound = GPU_EITHER(2.5, 2);
  static __device__ float accurate(float x) { return GPU_EITHER(__frsqrt_rn(x), rsqrtf(x)); }
  static __device__ float fast(float x) { return GPU_EITHER(fast_rsqrt(x), __builtin_amdgcn_rsqf(x)); }
  static __device__ double exact(double x) { return 1 / sqrt(x); }
};

struct Root {
  static constexpr double accurate_bound = GPU_EITHER(0.5, 3);
  static constexpr double fast_bound = GPU_EITHER(2, 3);  // CUDA's is a relative error of 2^-23
  static __device__ float accurate(float x) { return sqrtf(x); }
  static __device__ float fast(float x) { return GPU_EITHER(fast_sqrt(x), __builtin_amdgcn_sqrtf(x)); }
  static __device__ double exact(double x) { return sqrt(x); }
};

}  // namespace assay::suite

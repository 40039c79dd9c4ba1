// The code that goes around a user's function. Its names all begin with `assay_`.
#pragma once

namespace assay::accuracy::user::boilerplate {

// A run-time compiler has no system headers. This stands in for those that numerical code includes, and is
// there even where it does not.
inline constexpr const char* gpu_prelude = R"(
#if defined(__HIP__)
#pragma clang diagnostic error "-Wreturn-type"
#elif defined(__NVCC_DIAG_PRAGMA_SUPPORT__)
#pragma nv_diag_error implicit_return_from_non_void_function
#endif
#ifndef INFINITY
#define INFINITY __int_as_float(0x7f800000)
#endif
#ifndef NAN
#define NAN __int_as_float(0x7fffffff)
#endif
#define HUGE_VALF INFINITY
#define HUGE_VAL double(INFINITY)
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep+127f
#define FLT_EPSILON 0x1p-23f
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp+1023
#define DBL_EPSILON 0x1p-52
#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
namespace std {
using ::memcpy;
using ::abs; using ::acos; using ::acosh; using ::asin; using ::asinh; using ::atan; using ::atan2; using ::atanh;
using ::cbrt; using ::ceil; using ::copysign; using ::cos; using ::cosh; using ::erf; using ::erfc; using ::exp;
using ::exp2; using ::expm1; using ::fabs; using ::floor; using ::fma; using ::fmax; using ::fmin; using ::fmod;
using ::frexp; using ::hypot; using ::isfinite; using ::isinf; using ::isnan; using ::ldexp; using ::lgamma;
using ::log; using ::log10; using ::log1p; using ::log2; using ::max; using ::min; using ::nearbyint; using ::pow;
using ::rint; using ::round; using ::signbit; using ::sin; using ::sinh; using ::sqrt; using ::tan; using ::tanh;
using ::tgamma; using ::trunc;
using ::acosf; using ::acoshf; using ::asinf; using ::asinhf; using ::atanf; using ::atan2f; using ::atanhf;
using ::cbrtf; using ::ceilf; using ::copysignf; using ::cosf; using ::coshf; using ::erff; using ::erfcf;
using ::expf; using ::exp2f; using ::expm1f; using ::fabsf; using ::floorf; using ::fmaf; using ::fmaxf;
using ::fminf; using ::fmodf; using ::frexpf; using ::hypotf; using ::ldexpf; using ::lgammaf; using ::logf;
using ::log10f; using ::log1pf; using ::log2f; using ::nearbyintf; using ::powf; using ::rintf; using ::roundf;
using ::sinf; using ::sinhf; using ::sqrtf; using ::tanf; using ::tanhf; using ::tgammaf; using ::truncf;
}
#define assay_call __device__ inline
)";

inline constexpr const char* headers_in_gpu_prelude[] = {"math.h",   "cmath",   "float.h",       "cfloat",
                                                         "string.h", "cstring", "cuda_runtime.h"};

// <stdint.h> and <cstdint>. A file that includes neither may have such names of its own.
inline constexpr const char* gpu_integers = R"(
#if !defined(assay_has_integers) && !defined(__HIP__)
#define assay_has_integers
typedef signed char int8_t; typedef short int16_t; typedef int int32_t; typedef long long int64_t;
typedef unsigned char uint8_t; typedef unsigned short uint16_t; typedef unsigned uint32_t;
typedef unsigned long long uint64_t;
namespace std {
using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t;
using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t;
}
#endif
)";

// A loop that is vectorised calls other routines than its tail does, so that a result would depend on the
// input's place in the array. Hence `noinline`.
inline constexpr const char* host_prelude = R"(
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>
#define __device__
#define __host__
#define __forceinline__ inline
#define assay_call static __attribute__((noinline))
)";

// A 16-bit float where the compiler has none. It rounds in integers, which no flag can change.
inline constexpr const char* narrow_float = R"(
template <int digits, int exponent_bits>
struct assay_narrow {
  static constexpr int least = 2 - (1 << (exponent_bits - 1));
  static constexpr unsigned unit = 1u << (digits - 1), infinity = 0x8000 - unit;
  unsigned short bits;

  assay_narrow() = default;
  assay_narrow(double value) {
    unsigned long long wide;
    memcpy(&wide, &value, 8);
    const unsigned long long size = wide << 1 >> 1, whole = (size << 12 >> 12) | 1ull << 52;
    const int exponent = int(size >> 52) - 1023, below = exponent < least ? least - exponent : 0;
    const int shift = 53 - digits + below;
    unsigned long long rounded = 0;
    if (shift < 55) rounded = (whole + (1ull << (shift - 1)) - 1 + (whole >> shift & 1)) >> shift;
    rounded += (exponent + below - least) * unit;
    bits = (size > 0x7ffull << 52 ? 0x7fff : rounded < infinity ? rounded : infinity) | wide >> 63 << 15;
  }

  operator float() const {
    const unsigned size = bits & 0x7fff;
    unsigned wide = size << (24 - digits);
    if (size >= infinity) {
      wide |= 0x7f800000;
    } else if (size >= unit) {
      wide += (126 + least) << 23;
    } else if (exponent_bits < 8) {
      const float subnormal = size * 0x1p-24f;
      memcpy(&wide, &subnormal, 4);
    }
    wide |= unsigned(bits >> 15) << 31;
    float value;
    memcpy(&value, &wide, 4);
    return value;
  }
};
#define assay_operator(sign) \
  template <int d, int e> \
  assay_narrow<d, e> operator sign(assay_narrow<d, e> a, assay_narrow<d, e> b) { return double(a) sign double(b); }
assay_operator(+) assay_operator(-) assay_operator(*) assay_operator(/)
)";

// A number of one byte. It rounds to the nearest as Format::encode does, and an unsigned char is its very
// bits.
inline constexpr const char* small_float = R"(
template <int digits, int least, unsigned sign, unsigned largest, unsigned overflow, unsigned nan>
struct assay_small {
  unsigned char bits;

  assay_small() = default;
  assay_small(unsigned char code) : bits(code) {}
  template <class assay_other>
  assay_small(assay_other value) : assay_small(double(float(value))) {}
  assay_small(double value) {
    unsigned long long wide;
    memcpy(&wide, &value, 8);
    const unsigned long long size = wide << 1 >> 1, whole = (size << 12 >> 12) | 1ull << 52;
    const int exponent = int(size >> 52) - 1023, below = exponent < least ? least - exponent : 0;
    const int shift = 53 - digits + below;
    unsigned long long rounded = 0;
    if (shift < 55) rounded = (whole + (1ull << (shift - 1)) - 1 + (whole >> shift & 1)) >> shift;
    rounded += (exponent + below - least) << (digits - 1);
    if (!sign && rounded) --rounded;
    const bool is_nan = size > 0x7ffull << 52 || (!sign && (wide >> 63 || !size));
    bits = is_nan ? nan : (rounded <= largest ? rounded : overflow) | (wide >> 63 ? sign : 0);
  }

  operator float() const {
    const unsigned size = bits & ~sign;
    unsigned wide = size << (24 - digits);
    if (size > largest) {
      wide = size == overflow && overflow != nan ? 0x7f800000 : 0x7fc00000;
    } else if (!sign) {
      wide = size ? wide : 1u << 22;
    } else if (size >> (digits - 1)) {
      wide += unsigned(126 + least) << 23;
    } else {
      const float subnormal = size / float(1u << (sign ? digits - 1 - least : 0));
      memcpy(&wide, &subnormal, 4);
    }
    wide |= bits & sign ? 1u << 31 : 0;
    float value;
    memcpy(&value, &wide, 4);
    return value;
  }

#ifdef assay_vendors_number
  operator assay_vendors_number() const {
    assay_vendors_number number;
    memcpy((void*)&number, &bits, 1);
    return number;
  }
#endif
};
)";

// Numbers travel as bits, so that nothing but the user's code can flush or quieten one.
inline constexpr const char* on_bits = R"(
assay_call assay_result_bits assay_on_bits(assay_bits assay_x, assay_bits assay_y) {
  assay_number assay_numbers[2];
  memcpy((void*)&assay_numbers[0], &assay_x, sizeof assay_x);
  memcpy((void*)&assay_numbers[1], &assay_y, sizeof assay_y);
  const assay_result assay_value = assay_function(assay_numbers[0], assay_numbers[1]);
  assay_result_bits assay_value_bits;
  memcpy(&assay_value_bits, &assay_value, sizeof assay_value_bits);
  return assay_value_bits;
}
)";

// `assay_repeat` is for timing. Its `zero` hides from the compiler that every round has the same inputs.
inline constexpr const char* gpu_entries = R"(
extern "C" __global__ void __launch_bounds__(assay_threads)
assay_evaluate(const assay_bits* x, const assay_bits* y, assay_result_bits* results, unsigned long long first_bits,
               unsigned count) {
  const unsigned start = blockIdx.x * assay_run, size = count - start < assay_run ? count - start : assay_run;
#pragma unroll 1
  for (unsigned offset = threadIdx.x; offset < size; offset += assay_threads) {
    const unsigned i = start + offset;
    results[i] = assay_on_bits(x ? x[i] : assay_bits(first_bits + i), assay_has_y ? y[i] : 0);
  }
}

extern "C" __global__ void __launch_bounds__(assay_threads)
assay_repeat(const assay_bits* x, const assay_bits* y, assay_result_bits* sink, unsigned count, unsigned rounds,
             unsigned zero) {
  const unsigned first = (blockIdx.x * assay_threads + threadIdx.x) * assay_held % count;
  assay_bits xs[assay_held], ys[assay_held];
  assay_result_bits sum = 0;
#pragma unroll
  for (int k = 0; k < assay_held; ++k) xs[k] = x[first + k], ys[k] = y[first + k];
#pragma unroll 1
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll
    for (int k = 0; k < assay_held; ++k) sum ^= assay_on_bits(xs[k] ^ (round & zero), ys[k] ^ (round & zero));
  }
  sink[first] = sum;
}
)";

inline constexpr const char* host_entries = R"(
extern "C" __attribute__((visibility("default"))) void
assay_evaluate(const assay_bits* x, const assay_bits* y, assay_result_bits* results, size_t begin, size_t end) {
  for (size_t i = begin; i < end; ++i) results[i] = assay_on_bits(x[i], assay_has_y ? y[i] : 0);
}
)";

}  // namespace assay::accuracy::user::boilerplate

// The GPU vendor's library under the table's names, as the including file's flags compile it:
// vendor::exp_row{}(x, y) for floats and doubles.
#pragma once

#include <type_traits>

#include "accuracy/catalog/function_table.hpp"
#include "accuracy/catalog/functions.hpp"
#include "gpu/runtime.hpp"

namespace assay::accuracy::vendor {
// Files with different flags include this, and their kernels must not be taken for the same ones.
namespace {  // NOLINT(misc-anonymous-namespace-in-header)

template <class Number>
struct Both {
  Number sine = 0;
  Number cosine = 0;

  __device__ explicit Both(Number x) {
    if constexpr (std::is_same_v<Number, float>) {
      sincosf(x, &sine, &cosine);
    } else {
      sincos(x, &sine, &cosine);
    }
  }
};

// What C has no name for, and stand-ins for what the vendors lack.
struct Extras {
  __device__ static float sincos_sinf(float x) { return Both<float>(x).sine; }
  __device__ static float sincos_cosf(float x) { return Both<float>(x).cosine; }
  __device__ static double sincos_sin(double x) { return Both<double>(x).sine; }
  __device__ static double sincos_cos(double x) { return Both<double>(x).cosine; }
  __device__ static float pow_integer_yf(float x, float y) { return powf(x, y); }
  __device__ static double pow_integer_y(double x, double y) { return pow(x, y); }
  __device__ static float rcpf(float x) { return 1 / x; }
  __device__ static double rcp(double x) { return 1 / x; }
  __device__ static float divf(float x, float y) { return x / y; }
  __device__ static double div(double x, double y) { return x / y; }
  __device__ static float i0f(float x) { return cyl_bessel_i0f(x); }
  __device__ static double i0(double x) { return cyl_bessel_i0(x); }
  __device__ static float i1f(float x) { return cyl_bessel_i1f(x); }
  __device__ static double i1(double x) { return cyl_bessel_i1(x); }
  __device__ static float digammaf(float /*x*/) { return NAN; }
  __device__ static double digamma(double /*x*/) { return NAN; }
  __device__ static float tanpif(float /*x*/) { return NAN; }
  __device__ static double tanpi(double /*x*/) { return NAN; }
  __device__ static float acospif(float /*x*/) { return NAN; }
  __device__ static double acospi(double /*x*/) { return NAN; }
};

inline bool has(const Family& family) {
  return family.stem != "tanpi" && family.stem != "acospi" && family.stem != "digamma";
}

#define ASSAY_DEFINE_VENDOR_CALL(name, arguments, ...)                        \
  struct name##_row : Extras {                                                \
    __device__ float operator()(float x, [[maybe_unused]] float y) const {    \
      return name##f(ASSAY_ARGUMENTS_##arguments);                            \
    }                                                                         \
    __device__ double operator()(double x, [[maybe_unused]] double y) const { \
      return name(ASSAY_ARGUMENTS_##arguments);                               \
    }                                                                         \
  };
ASSAY_LIBRARY_FUNCTIONS(ASSAY_DEFINE_VENDOR_CALL)
#undef ASSAY_DEFINE_VENDOR_CALL

}  // namespace
}  // namespace assay::accuracy::vendor

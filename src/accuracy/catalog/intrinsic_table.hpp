// CUDA's intrinsics. Each computes a function of the function table, and a new one is a row here.
#pragma once

#include <cstdint>

#include "accuracy/catalog/function_table.hpp"

// A form is `fast`, or correctly rounded as CUDA's suffixes say: rn to the nearest, rz toward zero, ru up and
// rd down. The rows that are marked NEW need CUDA 12.8.
// clang-format off
#define ASSAY_IN_EACH_DIRECTION(ROW, stem, function, type, arguments) \
  ROW(stem##_rn, function, type, rn, stem##_rn arguments)             \
  ROW(stem##_rz, function, type, rz, stem##_rz arguments)             \
  ROW(stem##_ru, function, type, ru, stem##_ru arguments)             \
  ROW(stem##_rd, function, type, rd, stem##_rd arguments)

#define ASSAY_INTRINSICS(ROW, NEW)                                \
  /*  name         function    type   form  call */               \
  ROW(__expf,      exp,        float, fast, __expf(x))            \
  ROW(__exp10f,    exp10,      float, fast, __exp10f(x))          \
  ROW(__logf,      log,        float, fast, __logf(x))            \
  ROW(__log2f,     log2,       float, fast, __log2f(x))           \
  ROW(__log10f,    log10,      float, fast, __log10f(x))          \
  ROW(__sinf,      sin,        float, fast, __sinf(x))            \
  ROW(__cosf,      cos,        float, fast, __cosf(x))            \
  ROW(__sincosf,   sincos_sin, float, fast, sine_and_cosine(x).x) \
  ROW(__sincosf,   sincos_cos, float, fast, sine_and_cosine(x).y) \
  ROW(__tanf,      tan,        float, fast, __tanf(x))            \
  NEW(__tanhf,     tanh,       float, fast, __tanhf(x))           \
  ROW(__powf,      pow,        float, fast, __powf(x, y))         \
  ROW(__fdividef,  div,        float, fast, __fdividef(x, y))     \
  ROW(__frsqrt_rn, rsqrt,      float, rn,   __frsqrt_rn(x))       \
  ASSAY_IN_EACH_DIRECTION(ROW, __fadd,  add,  float,  (x, y))     \
  ASSAY_IN_EACH_DIRECTION(ROW, __fsub,  sub,  float,  (x, y))     \
  ASSAY_IN_EACH_DIRECTION(ROW, __fmul,  mul,  float,  (x, y))     \
  ASSAY_IN_EACH_DIRECTION(ROW, __fdiv,  div,  float,  (x, y))     \
  ASSAY_IN_EACH_DIRECTION(ROW, __frcp,  rcp,  float,  (x))        \
  ASSAY_IN_EACH_DIRECTION(ROW, __fsqrt, sqrt, float,  (x))        \
  ASSAY_IN_EACH_DIRECTION(ROW, __dadd,  add,  double, (x, y))     \
  ASSAY_IN_EACH_DIRECTION(ROW, __dsub,  sub,  double, (x, y))     \
  ASSAY_IN_EACH_DIRECTION(ROW, __dmul,  mul,  double, (x, y))     \
  ASSAY_IN_EACH_DIRECTION(ROW, __ddiv,  div,  double, (x, y))     \
  ASSAY_IN_EACH_DIRECTION(ROW, __drcp,  rcp,  double, (x))        \
  ASSAY_IN_EACH_DIRECTION(ROW, __dsqrt, sqrt, double, (x))

// Casts name the type of the result in place of the function. Those to a byte saturate.
#define ASSAY_CASTS(ROW, NEW)                                       \
  ASSAY_IN_EACH_DIRECTION(ROW, __double2float,   f32,  double, (x)) \
  ASSAY_IN_EACH_DIRECTION(ROW, __float2half,     f16,  float,  (x)) \
  ASSAY_IN_EACH_DIRECTION(ROW, __float2bfloat16, bf16, float,  (x)) \
  NEW(__nv_fp8_e4m3, e4m3, float, rn, __nv_fp8_e4m3(x))             \
  NEW(__nv_fp8_e5m2, e5m2, float, rn, __nv_fp8_e5m2(x))             \
  NEW(__nv_fp4_e2m1, e2m1, float, rn, __nv_fp4_e2m1(x))             \
  NEW(__nv_fp8_e8m0, e8m0, float, ru, __nv_fp8_e8m0(x))
// clang-format on

// These need CUDA 12.8 too, and are fast forms for both f16 and bf16. The columns are the name, the arguments
// and the function.
#define ASSAY_HALF_INTRINSICS(ROW) ROW(htanh_approx, (x), tanh)

namespace assay::accuracy {
#define ASSAY_NAME_OF(name, ...) name,
enum class FunctionRow : std::uint8_t { ASSAY_FUNCTION_TABLE(ASSAY_NAME_OF) };
#undef ASSAY_NAME_OF
}  // namespace assay::accuracy

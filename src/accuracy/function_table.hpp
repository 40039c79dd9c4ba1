// Every function that Assay knows. A new one is a row here.
#pragma once

// name:       as C spells it; after an underscore, which of its results
// reference:  of the double x, to a relative error of `reference_band`, and on the true side of 1 and -1
// exact:      with the signature of MPFR's functions
// opencl:     the bound on max_error in OpenCL's full profile
// cuda:       the bound on max_distance in NVIDIA's programming guide
// clang-format off
#define ASSAY_FUNCTION_TABLE(ROW)                                              \
  /*  name         reference                      exact        opencl  cuda */ \
  ROW(acosf,       acos(x),                       mpfr_acos,        4,    2)   \
  ROW(acoshf,      acosh(x),                      mpfr_acosh,       4,    4)   \
  ROW(asinf,       asin(x),                       mpfr_asin,        4,    2)   \
  ROW(asinhf,      asinh(x),                      mpfr_asinh,       4,    3)   \
  ROW(atanf,       atan(x),                       mpfr_atan,        5,    2)   \
  ROW(atanhf,      atanh(x),                      mpfr_atanh,       5,    3)   \
  ROW(cbrtf,       cbrt(x),                       mpfr_cbrt,        2,    1)   \
  ROW(cosf,        under_one(cos(x), x != 0),     mpfr_cos,         4,    2)   \
  ROW(coshf,       cosh(x),                       mpfr_cosh,        4,    2)   \
  ROW(cospif,      cosine_of_half_turns(x),       exact_cospi,      4,    1)   \
  ROW(erff,        under_one(erf(x), bounded(x)), mpfr_erf,        16,    2)   \
  ROW(expf,        under_one(exp(x), x < 0),      mpfr_exp,         3,    2)   \
  ROW(exp10f,      under_one(exp10(x), x < 0),    mpfr_exp10,       3,    2)   \
  ROW(exp2f,       under_one(exp2(x), x < 0),     mpfr_exp2,        3,    2)   \
  ROW(expm1f,      under_one(expm1(x), x < 0 && bounded(x)), mpfr_expm1, 3, 1) \
  ROW(logf,        log(x),                        mpfr_log,         3,    1)   \
  ROW(log10f,      log10(x),                      mpfr_log10,       3,    2)   \
  ROW(log1pf,      log1p(x),                      mpfr_log1p,       2,    1)   \
  ROW(log2f,       log2(x),                       mpfr_log2,        3,    1)   \
  ROW(sinf,        under_one(sin(x), true),       mpfr_sin,         4,    2)   \
  ROW(sincosf_sin, under_one(sin(x), true),       mpfr_sin,         4,    2)   \
  ROW(sincosf_cos, under_one(cos(x), x != 0),     mpfr_cos,         4,    2)   \
  ROW(sinhf,       sinh(x),                       mpfr_sinh,        4,    3)   \
  ROW(sinpif,      sine_of_half_turns(x),         exact_sinpi,      4,    1)   \
  ROW(tanf,        tan(x),                        mpfr_tan,         5,    4)   \
  ROW(tanhf,       under_one(tanh(x), bounded(x)), mpfr_tanh,       5,    2)
// clang-format on

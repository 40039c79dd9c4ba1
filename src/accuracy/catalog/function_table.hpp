// Every function that Assay knows. A new one is a row here, which scripts/llvm_libm reads too.
#pragma once

#include <cstdint>

namespace assay::accuracy {
enum class Arguments : std::uint8_t { x, x_y, x_whole_y };
}

// ASSAY_ARGUMENTS_##arguments spells out a row's arguments in a call.
#define ASSAY_ARGUMENTS_x x
#define ASSAY_ARGUMENTS_x_y x, y
#define ASSAY_ARGUMENTS_x_whole_y x, y

// name:     as C spells it for a double; after an underscore, which of its results or inputs
// set:      `usual` ones run when none is named; `more` are the rest of ISO C's, and `extra` are not in it;
//           `ml` and `operation` ones are only references, for users' code and for intrinsics
// rough:    a Rough, or a double within `library_band`, that is on the true side of 1/2, 1 and 2
// precise:  the function of that namespace that gives an Estimate. If it has the name of another row, the two
//           rows compute the same function and share their GPU judges
// exact:    one of MPFR's functions, or exact::NAME, which this row also declares
// opencl:   the bounds on max_error in OpenCL's full profile, for float, double and half
// cuda:     the bounds on max_distance in NVIDIA's programming guide, for float, double and both halves.
//           bounds.cpp says where some of them do not hold
// formula:  on the next line, what a call in a formula stands for, in terms of its arguments a and b and the
//           names of formula/definitions.cpp. It is empty for an instruction, or if formulas cannot call it
// clang-format off
#define ASSAY_LIBRARY_FUNCTIONS(ROW)                                                                                                  \
  /*  name           arguments  set    rough                           precise     exact              opencl        cuda */           \
  ROW(acos,          x,         usual, acos(x),                        acos,       mpfr_acos,         (4, 4, 2),    (2, 2, no),       \
      "2*atan(sqrt((1 - a)/(1 + a)))")                                                                                                \
  ROW(acosh,         x,         usual, acosh(x),                       acosh,      mpfr_acosh,        (4, 4, 2),    (4, 3, no),       \
      "a < 1 ? nan : (d = a - 1; log1p(d + sqrt(d*(a + 1))))")                                                                        \
  ROW(acospi,        x,         more,  narrowed(precise::acospi(x)),   acospi,     exact::acospi,     (5, 5, 2),    (no, no, no), "") \
  ROW(asin,          x,         usual, tiny(x) ? x : asin(x),          asin,       mpfr_asin,         (4, 4, 2),    (2, 2, no),       \
      "_tiny(a) ? _odd(a, 1/6) : atan(a/sqrt((1 - a)*(1 + a)))")                                                                      \
  ROW(asinh,         x,         usual, tiny(x) ? x : asinh(x),         asinh,      mpfr_asinh,        (4, 4, 2),    (3, 3, no),       \
      "_tiny(a) ? _odd(a, -1/6) : (root = sqrt(1 + a*a);"                                                                             \
      " copysign(_beyond(a, 1) ? log(abs(a) + root) : log1p(abs(a) + a*a/(1 + root)), a))")                                           \
  ROW(atan,          x,         usual, tiny(x) ? x : atan(x),          atan,       mpfr_atan,         (5, 5, 2),    (2, 2, no),       \
      "_beyond(a, 8) ? (a > 0 ? pi/2 : -pi/2) - _flat_atan(1/a) : _flat_atan(a)")                                                     \
  ROW(atanh,         x,         usual, tiny(x) ? x : atanh(x),         atanh,      mpfr_atanh,        (5, 5, 2),    (3, 2, no),       \
      "_tiny(a) ? _odd(a, 1/3) : copysign(log1p(2*abs(a)/(1 - abs(a)))/2, a)")                                                        \
  ROW(cbrt,          x,         usual, cube_root(x),                   cbrt,       mpfr_cbrt,         (2, 2, 2),    (1, 1, no),       \
      "copysign(_power(abs(a), 1/3), a)")                                                                                             \
  ROW(cos,           x,         usual, rough_cos(x),                   cos,        mpfr_cos,          (4, 4, 2),    (2, 2, 0),        \
      "_tiny(a) ? _even(a, -1/2) : _cos(a)")                                                                                          \
  ROW(cosh,          x,         usual, tiny(x) ? 1 : cosh(x),          cosh,       mpfr_cosh,         (4, 4, 2),    (2, 1, no),       \
      "_tiny(a) ? _even(a, 1/2) : (t = _exp(a); (t + 1/t)/2)")                                                                        \
  ROW(cospi,         x,         usual, cosine_of_half_turns(x),        cospi,      exact::cospi,      (4, 4, 2),    (1, 2, no),       \
      "(n = floor(abs(a)); r = abs(a) - n;"                                                                                           \
      " value = _beyond(r, 0.25) ? (_beyond(r, 0.75) ? -cos(pi*(1 - r)) : sin(pi*(0.5 - r))) : cos(pi*r);"                            \
      " _is_odd(n) ? 0 - value : value)")                                                                                             \
  ROW(erf,           x,         usual, rough_erf(x),                   erf,        exact::erf,        (16, 16, 4),  (2, 2, no),       \
      "_beyond(a, 1) ? copysign(1 - _tail(abs(a)), a) : _central_erf(a)")                                                             \
  ROW(exp,           x,         usual, under_one(exp(x), x < 0),       exp,        mpfr_exp,          (3, 3, 2),    (2, 1, 0),        \
      "_tiny(a) ? 1 + a*(1 + _about(a/2, a)) : _exp(a)")                                                                              \
  ROW(exp10,         x,         usual, under_one(exp10(x), x < 0),     exp10,      mpfr_exp10,        (3, 3, 2),    (2, 1, 0),        \
      "_power(10, a)")                                                                                                                \
  ROW(exp2,          x,         usual, under_one(exp2(x), x < 0),      exp2,       mpfr_exp2,         (3, 3, 2),    (2, 1, 0),        \
      "_power(2, a)")                                                                                                                 \
  ROW(expm1,         x,         usual, above_minus_one(expm1(x), x),   expm1,      mpfr_expm1,        (3, 3, 2),    (1, 1, no),       \
      "_tiny(a) ? a*(1 + a/2*(1 + _about(a*(1/3), a))) : _beyond(a, 1) ? _exp(a) - 1 : _expm1(a)")                                    \
  ROW(log,           x,         usual, log(x),                         log,        mpfr_log,          (3, 3, 2),    (1, 1, 0), "")    \
  ROW(log10,         x,         usual, log10(x),                       log10,      mpfr_log10,        (3, 3, 2),    (2, 1, 0),        \
      "_log_to(a, 10)")                                                                                                               \
  ROW(log1p,         x,         usual, log1p(x),                       log1p,      mpfr_log1p,        (2, 2, 2),    (1, 1, no),       \
      "_tiny(a) ? a*(1 - a/2*(1 - _about(a*(2/3), a))) : _beyond(a, 0.5) ? log(1 + a) : _log1p(a)")                                   \
  ROW(log2,          x,         usual, log2(x),                        log2,       mpfr_log2,         (3, 3, 2),    (1, 1, 0),        \
      "_log_to(a, 2)")                                                                                                                \
  ROW(sin,           x,         usual, rough_sin(x),                   sin,        mpfr_sin,          (4, 4, 2),    (2, 2, 0),        \
      "_tiny(a) ? _odd(a, -1/6) : _sin(a)")                                                                                           \
  ROW(sincos_sin,    x,         usual, rough_sin(x),                   sin,        mpfr_sin,          (4, 4, 2),    (2, 2, no), "")   \
  ROW(sincos_cos,    x,         usual, rough_cos(x),                   cos,        mpfr_cos,          (4, 4, 2),    (2, 2, no), "")   \
  ROW(sinh,          x,         usual, tiny(x) ? x : sinh(x),          sinh,       mpfr_sinh,         (4, 4, 2),    (3, 2, no),       \
      "_tiny(a) ? _odd(a, 1/6) : _beyond(a, 1) ? (t = _exp(a); (t - 1/t)/2) :"                                                        \
      " (u = _expm1(a); (u + u/(u + 1))/2)")                                                                                          \
  ROW(sinpi,         x,         usual, sine_of_half_turns(x),          sinpi,      exact::sinpi,      (4, 4, 2),    (1, 2, no),       \
      "(n = floor(abs(a)); r = abs(a) - n; size = _quarter_sine(_beyond(r, 0.5) ? 1 - r : r);"                                        \
      " value = _is_odd(n) ? 0 - size : size; signbit(a) ? -value : value)")                                                          \
  ROW(tan,           x,         usual, rough_tangent(x),               tan,        mpfr_tan,          (5, 5, 2.5),  (4, 2, no),       \
      "_tiny(a) ? _odd(a, 1/3) : _sin(a)/_cos(a)")                                                                                    \
  ROW(tanh,          x,         usual, rough_tanh(x),                  tanh,       mpfr_tanh,         (5, 5, 2),    (2, 1, 0),        \
      "_tiny(a) ? _odd(a, -1/3) : _beyond(a, 1) ? (t = _exp(-2*abs(a)); copysign(1 - (t + t)/(1 + t), a)) :"                          \
      " (u = _expm1(2*a); u/(u + 2))")                                                                                                \
  ROW(tanpi,         x,         more,  narrowed(precise::tanpi(x)),    tanpi,      exact::tanpi,      (6, 6, 2),    (no, no, no),     \
      "sinpi(a)/cospi(a)")                                                                                                            \
  ROW(sqrt,          x,         more,  sqrt(x),                        sqrt,       mpfr_sqrt,         (3, cr, 1.5), (0, 0, 0), "")    \
  ROW(rsqrt,         x,         more,  1 / sqrt(x),                    rsqrt,      exact::rsqrt,      (2, 2, 1),    (2, 1, 0),        \
      "1/sqrt(a)")                                                                                                                    \
  ROW(rcbrt,         x,         extra, 1 / cbrt(x),                    rcbrt,      exact::rcbrt,      (no, no, no), (1, 1, no),       \
      "1/cbrt(a)")                                                                                                                    \
  ROW(rcp,           x,         more,  1 / x,                          rcp,        exact::rcp,        (2.5, cr, 1), (0, 0, 0),        \
      "1/a")                                                                                                                          \
  ROW(erfc,          x,         more,  rough::erfc(x),                 erfc,       exact::erfc,       (16, 16, 4),  (4, 5, no),       \
      "_beyond(a, 0.5) ? (t = _tail(abs(a)); a > 0 ? t : 2 - t) : 1 - _central_erf(a)")                                               \
  ROW(erfcx,         x,         extra, rough::erfcx(x),                erfcx,      exact::erfcx,      (no, no, no), (4, 4, no),       \
      "_beyond(a, 0.5) && a > 0 ? _scaled_tail(a) : exp(a*a)*erfc(a)")                                                                \
  ROW(erfinv,        x,         extra, rough::erfinv(x),               erfinv,     exact::erfinv,     (no, no, no), (2, 5, no),       \
      "_beyond(a, 0.5) ? copysign(_tail_inverse(1 - abs(a)), a) : _central_inverse(a)")                                               \
  ROW(erfcinv,       x,         extra, rough::erfcinv(x),              erfcinv,    exact::erfcinv,    (no, no, no), (4, 6, no),       \
      "_beyond(1 - a, 0.5) ? (a < 1 ? _tail_inverse(a) : -_tail_inverse(2 - a)) :"                                                    \
      " _central_inverse(1 - a)")                                                                                                     \
  ROW(normcdf,       x,         extra, rough::normcdf(x),              normcdf,    exact::normcdf,    (no, no, no), (5, 5, no),       \
      "erfc(-sqrt(0.5)*a)/2")                                                                                                         \
  ROW(normcdfinv,    x,         extra, rough::normcdfinv(x),           normcdfinv, exact::normcdfinv, (no, no, no), (5, 8, no),       \
      "0 - sqrt(2)*erfcinv(2*a)")                                                                                                     \
  ROW(tgamma,        x,         more,  rough::tgamma(x),               tgamma,     exact::tgamma,     (16, 16, 4),  (5, 10, no),      \
      "a == 0 ? 1/a : a == inf ? a : a < 0 ? (s = sinpi(a);"                                                                          \
      " s == 0 ? nan : pi/(s*_right_tgamma(1 - a))) : _right_tgamma(a)")                                                              \
  ROW(lgamma,        x,         more,  rough::lgamma(x),               lgamma,     exact::lgamma,     (no, no, no), (6, 4, no),       \
      "isinf(a) ? inf : a <= 0 ? log(pi/abs(sinpi(a))) - _right_lgamma(1 - a) : _right_lgamma(a)")                                    \
  ROW(j0,            x,         extra, rough::j0(x),                   j0,         exact::j0,         (no, no, no), (9, 7, no),       \
      "_tiny(a) ? _even(a, -1/4) : isinf(a) ? 0 : _j0(a)")                                                                            \
  ROW(j1,            x,         extra, rough::j1(x),                   j1,         exact::j1,         (no, no, no), (9, 7, no),       \
      "_tiny(a) ? _odd(a, -1/8)/2 : isinf(a) ? 1/a : _j1(a)")                                                                         \
  /* Near the pole the slopes of these two overflow, and the first term of each is right to 390 bits. */                              \
  ROW(y0,            x,         extra, rough::y0(x),                   y0,         exact::y0,         (no, no, no), (9, 7, no),       \
      "a < 0 ? nan : a == 0 ? -inf : a == inf ? 0 : _beyond(a, 0x1p-200) ? _y0(a) :"                                                  \
      " _about(_y0(0x1p-200) + 2/pi*log(a*0x1p200), 0x1p-390)")                                                                       \
  ROW(y1,            x,         extra, rough::y1(x),                   y1,         exact::y1,         (no, no, no), (9, 7, no),       \
      "a < 0 ? nan : a == 0 ? -inf : a == inf ? 0 : _beyond(a, 0x1p-200) ? _y1(a) :"                                                  \
      " _about(-2/(pi*a), 0x1p-390)")                                                                                                 \
  ROW(i0,            x,         extra, rough::i0(x),                   i0,         exact::i0,         (no, no, no), (6, 6, no),       \
      "_tiny(a) ? _even(a, 1/4) : isinf(a) ? inf : _i0e(abs(a))*_exp(abs(a))")                                                        \
  ROW(i1,            x,         extra, rough::i1(x),                   i1,         exact::i1,         (no, no, no), (6, 6, no),       \
      "_tiny(a) ? _odd(a, 1/8)/2 : isinf(a) ? a : copysign(_i1e(abs(a))*_exp(abs(a)), a)")                                            \
  ROW(digamma,       x,         extra, rough::digamma(x),              digamma,    exact::digamma,    (no, no, no), (no, no, no),     \
      "a == 0 ? -1/a : a == inf ? a : a < 0 ? (s = sinpi(a);"                                                                         \
      " s == 0 ? nan : _right_digamma(1 - a) - pi*cospi(a)/s) : _right_digamma(a)")                                                   \
  ROW(div,           x_y,       more,  x / y,                          div,        mpfr_div,          (2.5, cr, 1), (0, 0, no), "")   \
  ROW(atan2,         x_y,       more,  atan2(x, y),                    atan2,      mpfr_atan2,        (6, 6, 2),    (3, 2, no),       \
      "isnan(b) ? b : (t = a == 0 ? 0 : isinf(a) && isinf(b) ? pi/4 : atan(abs(a/b));"                                                \
      " copysign(signbit(b) ? pi - t : t, a))")                                                                                       \
  ROW(hypot,         x_y,       more,  hypot(x, y),                    hypot,      mpfr_hypot,        (4, 4, 2),    (3, 2, no),       \
      "isinf(a) || isinf(b) ? inf : sqrt(a*a + b*b)")                                                                                 \
  ROW(pow,           x_y,       more,  power(x, y),                    pow,        mpfr_pow,          (16, 16, 4),  (4, 2, no),       \
      "b == 0 || a == 1 ? 1 : (size = a == -1 && !isnan(b) ? 1 : _power(abs(a), b);"                                                  \
      " !signbit(a) ? size : floor(b) == b ? (_is_odd(b) ? -size : size) :"                                                           \
      " a == 0 || a == -inf ? size : nan)")                                                                                           \
  ROW(pow_integer_y, x_whole_y, more,  power(x, y),                    pow,        mpfr_pow,          (16, 16, 4),  (4, 2, no), "")   \
  ROW(fmod,          x_y,       more,  exactly(fmod(x, y)),            fmod,       mpfr_fmod,         (0, 0, 0),    (0, 0, no),       \
      "isinf(b) && !isinf(a) ? a : copysign(a - b*trunc(a/b), a)")

#define ASSAY_ML_FUNCTIONS(ROW)                                                                           \
  ROW(gelu,       x, ml, rough::gelu(x),       gelu,       exact::gelu,       (no, no, no), (no, no, no), \
      "_gated(a, normcdf(a))")                                                                            \
  ROW(gelu_tanh,  x, ml, rough::gelu_tanh(x),  gelu_tanh,  exact::gelu_tanh,  (no, no, no), (no, no, no), \
      "_gated(a, sigmoid(sqrt(8/pi)*a*(1 + 0.044715*a*a)))")                                              \
  ROW(silu,       x, ml, rough::silu(x),       silu,       exact::silu,       (no, no, no), (no, no, no), \
      "_gated(a, sigmoid(a))")                                                                            \
  ROW(sigmoid,    x, ml, rough::sigmoid(x),    sigmoid,    exact::sigmoid,    (no, no, no), (no, no, no), \
      "1/(1 + exp(-a))")                                                                                  \
  ROW(softplus,   x, ml, rough::softplus(x),   softplus,   exact::softplus,   (no, no, no), (no, no, no), \
      "_beyond(a, 1) && a > 0 ? a + log1p(_exp(-a)) : log1p(exp(a))")                                     \
  ROW(logsigmoid, x, ml, rough::logsigmoid(x), logsigmoid, exact::logsigmoid, (no, no, no), (no, no, no), \
      "-softplus(-a)")                                                                                    \
  ROW(mish,       x, ml, rough::mish(x),       mish,       exact::mish,       (no, no, no), (no, no, no), \
      "_gated(a, tanh(softplus(a)))")                                                                     \
  ROW(elu,        x, ml, rough::elu(x),        elu,        exact::elu,        (no, no, no), (no, no, no), \
      "a > 0 ? a : expm1(a)")                                                                             \
  ROW(celu,       x, ml, rough::celu(x),       celu,       exact::celu,       (no, no, no), (no, no, no), \
      "elu(a)")                                                                                           \
  ROW(relu,       x, ml, rough::relu(x),       relu,       exact::relu,       (no, no, no), (no, no, no), \
      "max(a, 0)")

#define ASSAY_OPERATIONS(ROW)                                                                            \
  ROW(cast, x,   operation, exactly(x),                   cast, exact::cast, (cr, cr, cr), (0, 0, 0), "") \
  ROW(add,  x_y, operation, narrowed(precise::add(x, y)), add,  mpfr_add,    (cr, cr, cr), (0, 0, 0), "") \
  ROW(sub,  x_y, operation, narrowed(precise::sub(x, y)), sub,  mpfr_sub,    (cr, cr, cr), (0, 0, 0), "") \
  ROW(mul,  x_y, operation, exactly(x * y),               mul,  mpfr_mul,    (cr, cr, cr), (0, 0, 0), "")
// clang-format on

#define ASSAY_FUNCTION_TABLE(ROW) ASSAY_LIBRARY_FUNCTIONS(ROW) ASSAY_ML_FUNCTIONS(ROW) ASSAY_OPERATIONS(ROW)

// The references of the function table, for the host and the GPU alike: truths::exp_row::Narrow{}(x, y).
#pragma once

#include <cmath>
#include <cstdint>

#include "accuracy/catalog/function_table.hpp"
#include "accuracy/catalog/inputs.hpp"
#include "accuracy/reference/algebraic.hpp"
#include "accuracy/reference/angles.hpp"
#include "accuracy/reference/bessel.hpp"
#include "accuracy/reference/error_function.hpp"
#include "accuracy/reference/gamma.hpp"
#include "accuracy/reference/hyperbolic.hpp"
#include "accuracy/reference/inverse_error_function.hpp"
#include "accuracy/reference/inverse_trigonometric.hpp"
#include "accuracy/reference/logarithms.hpp"
#include "accuracy/reference/ml.hpp"
#include "accuracy/reference/modified_bessel.hpp"
#include "accuracy/reference/powers.hpp"
#include "accuracy/reference/trigonometric.hpp"

namespace assay::accuracy::truths {

ASSAY_HOST_DEVICE inline bool bounded(double x) { return fabs(x) < HUGE_VAL; }

// A float's ulp halves below 1, so a value that only rounds to 1 in double must not read as 1.
ASSAY_HOST_DEVICE inline double under_one(double value, bool is_under) {
  return is_under && fabs(value) >= 1 ? copysign(1 - 0x1p-53, value) : value;
}

ASSAY_HOST_DEVICE inline double above_minus_one(double value, double x) {
  return under_one(value, x < 0 && bounded(x));
}

ASSAY_HOST_DEVICE inline double power(double x, double y) {
  return under_one(pow(x, y), (fabs(x) < 1 && y > 0) || (fabs(x) > 1 && y < 0));
}

// glibc's cbrt(1/8) is just under 1/2, where a float's ulp is half as large.
ASSAY_HOST_DEVICE inline double cube_root(double x) { return fabs(x) == 0.125 ? 4 * x : cbrt(x); }

// Four floats in ten are so small that many functions are x or 1 there, to the last bit of a double.
ASSAY_HOST_DEVICE inline bool tiny(double x) { return fabs(x) < 0x1p-27; }

ASSAY_HOST_DEVICE inline double rough_erf(double x) {
  if (tiny(x)) return M_2_SQRTPI * x;
  return under_one(fabs(x) > 6 ? copysign(1.0, x) : erf(x), bounded(x));
}

ASSAY_HOST_DEVICE inline double rough_tanh(double x) {
  if (tiny(x)) return x;
  return under_one(fabs(x) > 20 ? copysign(1.0, x) : tanh(x), bounded(x));
}

// The libraries reduce a huge angle slowly, since it may have 53 digits. Nearly four floats in ten are huge.
ASSAY_HOST_DEVICE inline bool is_huge_float(double x) {
  return fabs(x) >= 0x1p31 && fabs(x) < 0x1p128 && gpu::bit_cast<std::uint64_t>(x) << 35U == 0;
}

struct Reduced {
  double rest;  // in radians, at most half a step
  bool is_odd;  // the number of steps
};

// Splits such an |x| plus some quarter turns into steps of 2^-step_bits turns. No float is within 2^-32 of a
// multiple of pi/2, so 128 bits of 1/(2 pi) are enough.
ASSAY_HOST_DEVICE inline Reduced reduced(double x, unsigned quarter_turns, unsigned step_bits) {
  const auto bits = gpu::bit_cast<std::uint64_t>(fabs(x));
  const auto significand = static_cast<std::uint32_t>(bits >> 29U & 0x7fffffU) | 0x800000U;
  const auto first_bit = static_cast<unsigned>(bits >> 52U) - 1046 + 64;
  const std::uint64_t lower = dd::turns_from_bit(first_bit + 64);
  const std::uint64_t low = significand * lower;
  const std::uint64_t high = significand * dd::turns_from_bit(first_bit) +
                             gpu::high_product(significand, lower) + (std::uint64_t{quarter_turns} << 62U);
  const auto leading = static_cast<std::int64_t>(high << step_bits | low >> (64 - step_bits));
  const double units = fma(static_cast<double>(static_cast<std::uint32_t>(low << step_bits >> 32U)), 0x1p-32,
                           static_cast<double>(leading));
  return {units * (M_PI * 0x1p-63 / (1U << step_bits)), ((high >> (63 - step_bits)) + 1) % 4 >= 2};
}

// Returns the sine of x, or with a quarter turn its cosine.
ASSAY_HOST_DEVICE inline double rough_sine(double x, unsigned quarter_turns) {
  if (tiny(x)) return quarter_turns == 0 ? x : 1;
  if (!is_huge_float(x)) return quarter_turns == 0 ? sin(x) : cos(x);
  const Reduced angle = reduced(x, quarter_turns, 1);
  return sin(angle.is_odd != (quarter_turns == 0 && x < 0) ? -angle.rest : angle.rest);
}

ASSAY_HOST_DEVICE inline double rough_sin(double x) { return under_one(rough_sine(x, 0), true); }
ASSAY_HOST_DEVICE inline double rough_cos(double x) { return under_one(rough_sine(x, 1), x != 0); }

ASSAY_HOST_DEVICE inline double rough_tangent(double x) {
  if (tiny(x)) return x;
  const Reduced angle = is_huge_float(x) ? reduced(x, 0, 2) : Reduced{fabs(x), false};
  const double tangent = tan(x < 0 ? -angle.rest : angle.rest);
  return angle.is_odd ? -1 / tangent : tangent;
}

// x less the nearest even number, which is exact.
ASSAY_HOST_DEVICE inline double within_one_turn(double half_turns) {
  return half_turns - 2 * rint(half_turns / 2);
}

// Not every C library has sinpi and cospi.
ASSAY_HOST_DEVICE inline double sine_of_half_turns(double x) {
  const double turned = within_one_turn(x);
  const double angle = fabs(turned) > 0.5 ? 1 - fabs(turned) : fabs(turned);
  return copysign(sin(M_PI * angle), angle == 0 ? x : turned);
}

ASSAY_HOST_DEVICE inline double cosine_of_half_turns(double x) {
  return under_one(sin(M_PI * (0.5 - fabs(within_one_turn(x)))), x != rint(x));
}

ASSAY_HOST_DEVICE inline Rough exactly(double value) { return {value, 0}; }

#define ASSAY_DEFINE_TRUTHS(name, arguments, set, rough_value, precise_name, ...)        \
  struct name##_row {                                                                    \
    struct Narrow {                                                                      \
      static constexpr bool takes_y = Arguments::arguments != Arguments::x;              \
      ASSAY_HOST_DEVICE Rough operator()(double x, [[maybe_unused]] double y) const {    \
        return Rough{rough_value};                                                       \
      }                                                                                  \
    };                                                                                   \
    struct Wide {                                                                        \
      static constexpr bool takes_y = Narrow::takes_y;                                   \
      ASSAY_HOST_DEVICE Estimate operator()(double x, [[maybe_unused]] double y) const { \
        return precise::precise_name(ASSAY_ARGUMENTS_##arguments);                       \
      }                                                                                  \
    };                                                                                   \
  };
ASSAY_FUNCTION_TABLE(ASSAY_DEFINE_TRUTHS)
#undef ASSAY_DEFINE_TRUTHS

}  // namespace assay::accuracy::truths

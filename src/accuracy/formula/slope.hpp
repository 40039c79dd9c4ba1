// How much a primitive function moves with its argument.
#pragma once

#include <cmath>

#include "accuracy/formula/program.hpp"
#include "accuracy/reference/bessel.hpp"
#include "accuracy/reference/error_function.hpp"
#include "accuracy/reference/gamma.hpp"
#include "accuracy/reference/inverse_error_function.hpp"
#include "accuracy/reference/modified_bessel.hpp"

namespace assay::accuracy::formula {

// Evaluates one of the special primitives.
ASSAY_OUT_OF_LINE Estimate special_function(Primitive function, double x) {
#define ASSAY_CASE_OF(name) \
  case Primitive::name:     \
    return precise::name(x);
  switch (function) {
    ASSAY_SPECIAL_PRIMITIVES(ASSAY_CASE_OF)
    default:
      return {{1}, 0, HUGE_VAL};
  }
#undef ASSAY_CASE_OF
}

// All over some interval, the derivative is within `wobble` of `value`, plus 2^-44 of `value`.
template <class Size>
struct Slope {
  Size value;
  Size wobble;
};

namespace detail {

// For a bound that holds only while some measure of the interval's width is at most 1.
template <class Size>
ASSAY_HOST_DEVICE Slope<Size> slope_within(Size value, Size width) {
  return {value, width <= 1 ? std::fabs(value) * width : HUGE_VAL};
}

// Returns the slope of the logarithm of the gamma function, for x > 0.
ASSAY_HOST_DEVICE inline Slope<double> digamma(double x, double reach) {
  const double wobble = reach <= x / 2 ? reach / x * (2 + 4 / x) + 0x1p-44 : HUGE_VAL;
  double steps = 0;
  while (x < 16) {
    steps += 1 / x;
    x += 1;
  }
  const double s = 1 / (x * x);
  const double series = s * (1.0 / 12 - s * (1.0 / 120 - s * (1.0 / 252 - s * (1.0 / 240 - s / 132))));
  return {log(x) - 0.5 / x - series - steps, wobble};
}

// Returns the slope of digamma, for x > 0. Its own slope is under 2/x of itself.
ASSAY_HOST_DEVICE inline Slope<double> trigamma(double x, double reach) {
  const double width = 8 * reach / x;
  double steps = 0;
  while (x < 16) {
    steps += 1 / (x * x);
    x += 1;
  }
  const double s = 1 / (x * x);
  const double series = s * (1.0 / 6 - s * (1.0 / 30 - s * (1.0 / 42 - s * (1.0 / 30 - s * (5.0 / 66)))));
  return slope_within(steps + (1 + 0.5 / x + series) / x, width);
}

// The second derivative of i0e and of i1e is under 4 in size for x > 0, and under 4 i0e(x)/x^2 beyond 1.
ASSAY_HOST_DEVICE inline Slope<double> damped_bessel_slope(Primitive function, double x, double at_x,
                                                           double reach) {
  const bool is_order_zero = function == Primitive::i0e;
  const double other = special_function(is_order_zero ? Primitive::i1e : Primitive::i0e, x).value.hi;
  const double bend = x > 2 ? 32 * fmax(other, at_x) / (x * x) : 4;
  return {other - at_x - (is_order_zero ? 0 : at_x / x),
          reach <= x / 2 ? bend * reach + (other + at_x) * 0x1p-44 : HUGE_VAL};
}

// A Bessel function's derivative comes from the function of the same kind and the other order.
ASSAY_HOST_DEVICE inline Slope<double> bessel_slope(Primitive function, double x, double at_x, double reach) {
  const bool is_first_kind = function == Primitive::j0 || function == Primitive::j1;
  const bool is_order_zero = function == Primitive::j0 || function == Primitive::y0;
  const int partner = static_cast<int>(function) + (is_order_zero ? 1 : -1);
  const Estimate other = special_function(static_cast<Primitive>(partner), x);
  const double value = ldexp(other.value.hi, other.scale);
  const double over_x = is_order_zero ? 0 : at_x / x;
  const double bend = is_first_kind ? 1 : 2 + 8 / (x * x) + (is_order_zero ? 0 : 32 / (x * x * x));
  const double rounding = ldexp(other.radius, other.scale) + (fabs(value) + fabs(over_x)) * 0x1p-44;
  const double drift = is_first_kind || reach <= x / 2 ? bend * reach : HUGE_VAL;
  return {(is_order_zero ? -value : value) - over_x, drift + rounding};
}

ASSAY_OUT_OF_LINE Slope<double> special_slope(Primitive function, double x, double at_x, double reach) {
  constexpr double two_over_root_pi = 1.1283791670955126;
  switch (function) {
    case Primitive::erf:
    case Primitive::erfc:
      return slope_within((function == Primitive::erf ? two_over_root_pi : -two_over_root_pi) * exp(-x * x),
                          (4 * fabs(x) + 2) * reach + x * x * 0x1p-52);
    case Primitive::erfcx:
      if (x > 0x1p12) return slope_within(-at_x / x, 8 * reach / x + 2 / (x * x));
      return {2 * x * at_x - two_over_root_pi,
              reach <= x / 4 ? 5 * at_x * reach / (x * x) + 0x1p-46 : HUGE_VAL};
    case Primitive::erfinv:
    case Primitive::erfcinv: {
      const double size = exp(at_x * at_x) / two_over_root_pi;
      return slope_within(function == Primitive::erfinv ? size : -size,
                          16 * reach * size * (fabs(at_x) + 1) + at_x * at_x * 0x1p-44);
    }
    case Primitive::lgamma:
      return digamma(x, reach);
    case Primitive::digamma:
      return trigamma(x, reach);
    case Primitive::i0e:
    case Primitive::i1e:
      return damped_bessel_slope(function, x, at_x, reach);
    case Primitive::tgamma: {
      const Slope<double> of_log = digamma(x, reach);
      const double steepest = fabs(of_log.value) * (1 + 0x1p-44) + of_log.wobble;
      const double growth = reach * steepest <= 1 ? 2 * reach * steepest : HUGE_VAL;
      return {at_x * of_log.value, at_x * (of_log.wobble + growth * steepest)};
    }
    default:
      return bessel_slope(function, x, at_x, reach);
  }
}

}  // namespace detail

// Bounds the derivative within `reach` of x, where the function's value is about `at_x`.
template <class Size>
ASSAY_HOST_DEVICE Slope<Size> slope_of(Primitive function, Size x, Size at_x, Size reach) {
  switch (function) {
    case Primitive::exp:
      return detail::slope_within(at_x, 2 * reach);
    case Primitive::expm1:
      return detail::slope_within(1 + at_x, 2 * reach);
    case Primitive::log:
      return detail::slope_within(1 / x, 2 * reach / x);
    case Primitive::log1p:
      return detail::slope_within(1 / (1 + x), 4 * reach);
    case Primitive::sin:
    case Primitive::cos:
      return {0, 1};
    case Primitive::atan:
      return detail::slope_within(1 / (1 + x * x), 2 * reach);
    default:
      break;
  }
  const auto is_safe = [](Size value) { return std::fabs(value) > 0x1p-1000 && std::fabs(value) < 0x1p1000; };
  if (!is_safe(x) || !(at_x == 0 || is_safe(at_x))) return {0, HUGE_VAL};
  const Slope<double> slope = detail::special_slope(function, static_cast<double>(x),
                                                    static_cast<double>(at_x), static_cast<double>(reach));
  return {slope.value, slope.wobble + 0x1p-1020};
}

}  // namespace assay::accuracy::formula

// Sums, products, quotients, remainders and roots. Each has a radius of 0 when its result fits a double's
// significand.
#pragma once

#include <cmath>

#include "accuracy/reference/estimating.hpp"
#include "base/portable.hpp"

namespace assay::accuracy::precise {

ASSAY_HOST_DEVICE inline Estimate cast(double x) { return exactly(x); }

ASSAY_HOST_DEVICE inline Estimate add(double x, double y) {
  if (x == 0 || y == 0 || x == -y || !is_finite(x) || !is_finite(y)) return exactly(x + y);
  const bool x_leads = fabs(x) >= fabs(y);
  int exponent = 0;
  const double lead = frexp(x_leads ? x : y, &exponent);
  const double rest = ldexp(x_leads ? y : x, -exponent);
  // A term that is far smaller only tells the side.
  return {ordered_sum(lead, copysign(fmax(fabs(rest), 0x1p-200), rest)), exponent};
}

ASSAY_HOST_DEVICE inline Estimate sub(double x, double y) { return add(x, -y); }

ASSAY_HOST_DEVICE inline Estimate mul(double x, double y) {
  if (x == 0 || y == 0 || !is_finite(x) || !is_finite(y)) return exactly(x * y);
  int x_exponent = 0;
  int y_exponent = 0;
  const Dd product = exact_product(frexp(x, &x_exponent), frexp(y, &y_exponent));
  return {product, x_exponent + y_exponent};
}

ASSAY_HOST_DEVICE inline Estimate div(double x, double y) {
  if (x == 0 || y == 0 || !is_finite(x) || !is_finite(y)) return exactly(x / y);
  int x_exponent = 0;
  int y_exponent = 0;
  const double top = frexp(x, &x_exponent);
  const double bottom = frexp(y, &y_exponent);
  const double quotient = top / bottom;
  const double lo = fma(-quotient, bottom, top) / bottom;
  return {{quotient, lo}, x_exponent - y_exponent, 0x1p-51 * fabs(lo)};
}

ASSAY_HOST_DEVICE inline Estimate rcp(double x) { return div(1, x); }

// Long division of the significands, 50 bits at a time. A library's fmod is exact too, but is to be judged.
ASSAY_HOST_DEVICE inline Estimate fmod(double x, double y) {
  if (!is_finite(x) || is_nan(y) || y == 0) return not_a_number();
  if (fabs(x) < fabs(y)) return exactly(x);
  int x_exponent = 0;
  int y_exponent = 0;
  double rest = frexp(fabs(x), &x_exponent);
  const double divisor = frexp(fabs(y), &y_exponent);
  const double inverse = 1 / divisor;
  const int shift = x_exponent - y_exponent;
  rest = ldexp(rest, shift % 50);
  for (int step = 0; step <= shift / 50; ++step) {
    if (step > 0) rest *= 0x1p50;
    // The quotient is off by less than 1, so what is left is smaller than the divisor, and exact.
    rest = fma(-rint(rest * inverse), divisor, rest);
  }
  if (rest < 0) rest += divisor;
  return {{copysign(rest, x)}, rest == 0 ? 0 : y_exponent};
}

// |x| = fraction * 2^(degree * scale), with the fraction from 1/2 to 2^(degree - 1).
struct Radicand {
  double fraction;
  int scale;
};

ASSAY_HOST_DEVICE inline Radicand radicand(double x, int degree) {
  int exponent = 0;
  const double fraction = frexp(fabs(x), &exponent);
  const int spare = (exponent + 1200) % degree;
  return {fraction * (1U << static_cast<unsigned>(spare)), (exponent - spare) / degree};
}

ASSAY_HOST_DEVICE inline Estimate sqrt(double x) {
  if (x <= 0 || !is_finite(x)) return exactly(::sqrt(x));
  const Radicand parts = radicand(x, 2);
  const Dd root = square_root({parts.fraction});
  return {root, parts.scale, 0x1p-50 * fabs(root.lo)};
}

ASSAY_HOST_DEVICE inline Estimate cbrt(double x) {
  if (x == 0 || !is_finite(x)) return exactly(x);
  const Radicand parts = radicand(x, 3);
  // A parabola is within 2^-5 of the root, and each of Halley's steps triples the digits.
  double guess = fma(fma(-0.04, parts.fraction, 0.395), parts.fraction, 0.63);
  for (int step = 0; step < 2; ++step) {
    const double cube = guess * guess * guess;
    guess += guess * (parts.fraction - cube) / (2 * cube + parts.fraction);
  }
  const Dd cube = exact_product(guess, guess) * guess;
  const double shortfall = ((parts.fraction - cube.hi) - cube.lo) / (3 * cube.hi);
  const Dd root = ordered_sum(guess, rounded_product(guess, fma(-shortfall, shortfall, shortfall)));
  const Dd square = exact_product(root.hi, root.hi);
  const bool is_exact = square.lo == 0 && fma(square.hi, root.hi, -parts.fraction) == 0;
  return times_sign(x, is_exact ? Estimate{{root.hi}, parts.scale} : within(usual_error, root, parts.scale));
}

ASSAY_HOST_DEVICE inline Estimate reciprocal_of_root(const Estimate& root) {
  if (root.value.hi == 0 || !is_finite(root.value.hi)) return exactly(1 / root.value.hi);
  const Dd value = 1 / root.value;
  return within(root.radius == 0 && value.lo == 0 ? 0 : usual_error, value, -root.scale);
}

// rsqrt(-0) is -infinity, as in C23 and IEEE 754. MPFR's is positive.
ASSAY_HOST_DEVICE inline Estimate rsqrt(double x) { return reciprocal_of_root(sqrt(x)); }
ASSAY_HOST_DEVICE inline Estimate rcbrt(double x) { return reciprocal_of_root(cbrt(x)); }

ASSAY_HOST_DEVICE inline Estimate hypot(double x, double y) {
  if (fabs(x) == HUGE_VAL || fabs(y) == HUGE_VAL) return exactly(HUGE_VAL);
  if (is_nan(x) || is_nan(y)) return not_a_number();
  const double larger = fmax(fabs(x), fabs(y));
  const double smaller = fmin(fabs(x), fabs(y));
  if (smaller == 0) return exactly(larger);
  int exponent = 0;
  const double a = frexp(larger, &exponent);
  const double b = ldexp(smaller, -exponent);
  if (b < two_terms_suffice) return nudged(larger, b * b / (2 * a * a));
  const Dd a_square = exact_product(a, a);
  const Dd b_square = exact_product(b, b);
  const double root = square_root(a_square + b_square).hi;
  // The first difference is exact, so this has the true sign, however little is left.
  const Dd excess = (a_square - exact_product(root, root)) + b_square;
  const double lo = excess.hi / (2 * root);
  return {ordered_sum(root, lo), exponent, 0x1p-49 * fabs(lo)};
}

}  // namespace assay::accuracy::precise

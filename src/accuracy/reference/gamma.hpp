// tgamma, lgamma and digamma.
#pragma once

#include <cmath>

#include "accuracy/reference/algebraic.hpp"
#include "accuracy/reference/double_double.hpp"
#include "accuracy/reference/estimate.hpp"
#include "accuracy/reference/estimating.hpp"
#include "accuracy/reference/kernels.hpp"
#include "accuracy/reference/special_tables.hpp"
#include "base/portable.hpp"

namespace assay::accuracy::precise {
namespace gamma_function {

// Stirling's series starts here, past every factorial that is a double and every zero of lgamma that a double
// comes near.
inline constexpr double large = 24;
inline constexpr double error_of_large = 0x1p-85;

ASSAY_HOST_DEVICE inline bool is_pole(double x) { return x <= 0 && is_whole(x); }

// gamma(x) for |x| < large, by steps from gamma(1 + r) with |r| <= 1/2. Every factor is exact.
ASSAY_HOST_DEVICE inline dd::Scaled by_recurrence(double x) {
  const int whole = static_cast<int>(rint(x));
  const double r = x - whole;
  const Dd reciprocal = 1 + fits::gamma().at({r}) * r;
  const Estimate first = exactly(whole > 0 ? 1 : r);
  const double direction = whole > 0 ? 1 : -1;
  Dd product = first.value;
  double factor = r;
  for (int left = whole > 0 ? whole - 1 : -whole; left > 0; --left) {
    factor += direction;
    product = product * factor;
  }
  if (whole > 0) return {product / reciprocal};
  return {1.0 / (product * reciprocal), -first.scale};
}

// gamma(x) - 1, for x within 1/2 of 1 or 2.
ASSAY_HOST_DEVICE inline Dd less_one(double x) {
  const double whole = rint(x);
  const double r = x - whole;
  const Dd slope = fits::gamma().at({r});
  return ((whole - 1) - slope) * r / (1 + slope * r);
}

// lgamma(x), for x from `large` to 2^500.
ASSAY_HOST_DEVICE inline Dd by_stirling(double x) {
  const Dd inverse = 1.0 / Dd{x};
  const Dd series = inverse * fits::stirling().at(inverse * inverse);
  return exact_sum(x, -0.5) * (dd::log({x}) - 1) + (series + (fits::log_root_two_pi() - 0.5));
}

// gamma(x) gamma(-x), for x < 0.
ASSAY_HOST_DEVICE inline Dd reflection(double x) { return dd::pi() / (dd::sine(dd::half_turns(x)) * -x); }

ASSAY_HOST_DEVICE inline Dd magnitude(Dd x) { return x.hi < 0 ? -x : x; }

// digamma(x) for x >= 2^-60, by steps from `large`. Near its zero the radius is not a fraction of the value.
ASSAY_HOST_DEVICE inline Estimate right_digamma(Dd x) {
  if (x.hi > 0x1p100) return within(usual_error, dd::log(x));
  // The sum of the steps, each 1/x, is kept as one fraction.
  Dd above{0};
  Dd below{1};
  for (; x.hi < large; x = x + 1) {
    above = above * x + below;
    below = below * x;
  }
  const Dd steps = above / below;
  const Dd inverse = 1.0 / x;
  const Dd square = inverse * inverse;
  const Dd far = dd::log(x) - (scaled(inverse, 0.5) + square * fits::digamma().at(square));
  return {far - steps, 0, 0x1p-95 * (far.hi + steps.hi)};
}

}  // namespace gamma_function

ASSAY_HOST_DEVICE inline Estimate tgamma(double x) {
  using namespace gamma_function;
  if (x == 0) return exactly(copysign(HUGE_VAL, x));
  if (is_nan(x) || is_pole(x)) return not_a_number();
  if (!is_finite(x)) return exactly(x);
  if (fabs(x) < large) {
    const dd::Scaled value = by_recurrence(x);
    return within(is_whole(x) ? 0 : usual_error, value.value, value.scale);
  }
  constexpr double out_of_range = 250;
  const dd::Scaled power = dd::exp(by_stirling(fmin(fabs(x), out_of_range)));
  if (x > 0) return within(error_of_large, power.value, power.scale);
  return within(error_of_large, reflection(x) / power.value, -power.scale);
}

ASSAY_HOST_DEVICE inline Estimate lgamma(double x) {
  using namespace gamma_function;
  if (is_nan(x)) return not_a_number();
  if (!is_finite(x) || is_pole(x)) return exactly(HUGE_VAL);
  if (x == 1 || x == 2) return exactly(0);
  if (x > 0.5 && x < 2.5) return within(usual_error, dd::log1p(less_one(x)));
  if (fabs(x) < large) {
    const dd::Scaled value = by_recurrence(x);
    Estimate logarithm = within(usual_error, dd::log(magnitude(value.value), value.scale));
    logarithm.radius += 0x1p-96;
    return logarithm;
  }
  if (x > 0x1p100) {
    const Estimate factor = exactly(x);
    return within(usual_error, (dd::log({x}) - 1) * factor.value.hi, factor.scale);
  }
  const Dd mirrored = by_stirling(fabs(x));
  return within(error_of_large, x > 0 ? mirrored : dd::log(magnitude(reflection(x))) - mirrored);
}

ASSAY_HOST_DEVICE inline Estimate digamma(double x) {
  using namespace gamma_function;
  if (x == 0) return exactly(-1 / x);
  if (is_nan(x) || is_pole(x)) return not_a_number();
  if (!is_finite(x)) return exactly(x);
  if (fabs(x) < 0x1p-60) {
    const Estimate pole = div(-1, x);
    return within(usual_error, pole.value - ldexp(fits::euler().hi, -pole.scale), pole.scale);
  }
  const Estimate right = right_digamma(x > 0 ? Dd{x} : exact_sum(1, -x));
  if (x > 0) return right;
  const dd::SinCos both = dd::sin_cos(dd::half_turns(x));
  const Dd turn = dd::pi() * both.cos / both.sin;
  return {right.value - turn, 0, right.radius + 0x1p-94 * fabs(turn.hi)};
}

}  // namespace assay::accuracy::precise

namespace assay::accuracy::rough {

ASSAY_HOST_DEVICE inline Rough tgamma(double x) {
  if (x == 0 || x == HUGE_VAL) return {copysign(HUGE_VAL, x), 0};
  if (precise::is_nan(x) || precise::gamma_function::is_pole(x)) return {NAN, 0};
  // The library may miss the side of 1 and 2 here.
  if (fabs(x - rint(x)) < 0x1p-40 && x > 0.5 && x < 3.5) return narrowed(precise::tgamma(x));
  // Libraries differ on the sign of a result that underflows.
  const double sign = x < 0 && precise::is_odd(floor(x)) ? -1 : 1;
  return {kept_in_range(copysign(::tgamma(x), sign))};
}

ASSAY_HOST_DEVICE inline Rough lgamma(double x) {
  if (x != 0 && fabs(x) < 0x1p-24) return {fma(-fits::euler().hi, x, -::log(fabs(x)))};
  if (x < precise::gamma_function::large || !precise::is_finite(x)) return narrowed(precise::lgamma(x));
  const double inverse = 1 / x;
  const double rest =
      fma(inverse, fits::stirling().roughly_at(inverse * inverse), fits::log_root_two_pi().hi - 0.5);
  return {kept_in_range(fma(x - 0.5, ::log(x) - 1, rest))};
}

ASSAY_HOST_DEVICE inline Rough digamma(double x) {
  if (x != 0 && fabs(x) < 0x1p-26) return {kept_in_range(-1 / x - fits::euler().hi)};
  if (x < precise::gamma_function::large || !precise::is_finite(x)) return narrowed(precise::digamma(x));
  const double inverse = 1 / x;
  const double square = inverse * inverse;
  return {::log(x) - fma(square, fits::digamma().roughly_at(square), inverse / 2)};
}

}  // namespace assay::accuracy::rough

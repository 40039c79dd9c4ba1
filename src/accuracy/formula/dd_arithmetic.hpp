// Midpoints in double-double: for doubles, and for what cancels in double.
//
// The radii are what was really rounded away, not a fraction of the result. So 1 + 2^-140 is exact, and
// exp(x) - exp(-x) keeps its digits however small x is.
#pragma once

#include <cmath>

#include "accuracy/formula/double_arithmetic.hpp"
#include "accuracy/reference/kernels.hpp"

namespace assay::accuracy::formula {

struct DdArithmetic : DoubleRange {
  using Mid = Dd;
  using Result = Ball<DdArithmetic>;

  static constexpr double rough_error = 0x1p-53;
  ASSAY_HOST_DEVICE static double tiny() { return 0x1p-26; }

  ASSAY_HOST_DEVICE static Dd exactly(double value) { return {value}; }
  ASSAY_HOST_DEVICE static double rough(Dd a) { return a.hi; }
  ASSAY_HOST_DEVICE static Dd negated(Dd a) { return -a; }

  ASSAY_HOST_DEVICE static Dd floor(Dd a) {
    const double whole = std::floor(a.hi);
    return whole == a.hi ? exact_sum(whole, std::floor(a.lo)) : Dd{whole};
  }

  ASSAY_HOST_DEVICE static Result sum(Dd a, Dd b) {
    const Dd high = exact_sum(a.hi, b.hi);
    const Dd low = exact_sum(a.lo, b.lo);
    const Dd middle = exact_sum(high.lo, low.hi);
    const Dd lost = exact_sum(middle.lo, low.lo);
    const Dd most = exact_sum(high.hi, middle.hi);
    // After a cancellation there is room for what was lost.
    const Dd rest = exact_sum(most.lo, lost.hi);
    const double error = rest.lo + lost.lo;
    return {exact_sum(most.hi, rest.hi), fabs(error) * (1 + slack), sign_of_size(error)};
  }

  ASSAY_HOST_DEVICE static Result product(Dd a, Dd b) {
    const Dd high = exact_product(a.hi, b.hi);
    if (a.lo == 0 && b.lo == 0) return {high, 0, Sign::zero};
    const Dd first = exact_product(a.hi, b.lo);
    const Dd second = exact_product(a.lo, b.hi);
    const Dd cross = exact_sum(first.hi, second.hi);
    const Dd low = exact_sum(high.lo, cross.hi);
    const double lost = fabs(first.lo) + fabs(second.lo) + fabs(cross.lo) + fabs(low.lo) + fabs(a.lo * b.lo);
    const bool is_exact = lost == 0 && (a.lo == 0 || b.lo == 0) && fabs(cross.hi) > 0x1p-960;
    return with_error(ordered_sum(high.hi, low.hi), lost, is_exact);
  }

  ASSAY_HOST_DEVICE static Result quotient(Dd a, Dd b) {
    const Dd mid = a / b;
    return by_remainder(mid, a, product(mid, b), b.hi);
  }

  ASSAY_HOST_DEVICE static Result root(Dd a) {
    const Dd mid = square_root(a);
    return by_remainder(mid, a, product(mid, mid), 2 * mid.hi);
  }

  ASSAY_HOST_DEVICE static Dd exact_power(Dd a, Dd b) {
    return {a.lo == 0 && b.lo == 0 ? DoubleArithmetic::exact_power(a.hi, b.hi) : NAN};
  }

  ASSAY_HOST_DEVICE static Dd exact_log(Dd a, Dd b) {
    return {a.lo == 0 ? DoubleArithmetic::exact_log(a.hi, b.hi) : NAN};
  }

  ASSAY_HOST_DEVICE static Evaluated<DdArithmetic> at(Primitive function, Dd x) {
    if (function >= Primitive::erf) return {from_estimate(special_function(function, x.hi)), x.lo};
    const Dd value = from_kernel(function, x);
    const bool adds_angles = (function == Primitive::sin || function == Primitive::cos) && x.lo != 0;
    const double fraction = function == Primitive::log || function == Primitive::exp ? 0x1p-99 : 0x1p-95;
    const double error = fabs(value.hi) * fraction + (adds_angles ? 0x1p-106 : 0);
    return {with_error(value, error, value.hi == 0 && !adds_angles), 0};
  }

 private:
  ASSAY_HOST_DEVICE static Result with_error(Dd mid, double error, bool is_exact) {
    return is_exact ? Result{mid, 0, Sign::zero} : Result{mid, error * (1 + slack) + least_radius, Sign::either};
  }

  // For a `mid` that is right if `back` equals `a`, and otherwise off by their difference over `slope`.
  ASSAY_HOST_DEVICE static Result by_remainder(Dd mid, Dd a, const Result& back, double slope) {
    const Result rest = sum(a, -back.mid);
    const double remainder = fabs(rest.mid.hi) + rest.radius + back.radius;
    return with_error(mid, remainder / fabs(slope), remainder == 0);
  }

  ASSAY_HOST_DEVICE static Result from_estimate(const Estimate& estimate) {
    const Dd value{ldexp(estimate.value.hi, estimate.scale), ldexp(estimate.value.lo, estimate.scale)};
    if (!(fabs(value.hi) <= most)) return whole_line<DdArithmetic>();
    return with_error(value, ldexp(estimate.radius, estimate.scale) + fabs(value.hi) * 0x1p-104,
                      estimate.value.hi == 0 && estimate.radius == 0);
  }

  ASSAY_HOST_DEVICE static Dd sine_or_cosine(Dd x, bool is_sine) {
    dd::Angle angle = dd::radians(x.hi);
    if (x.lo != 0) angle = angle + dd::radians(x.lo);
    const dd::SinCos both = dd::sin_cos(angle);
    return is_sine ? both.sin : both.cos;
  }

  ASSAY_HOST_DEVICE static Dd from_kernel(Primitive function, Dd x) {
    switch (function) {
      case Primitive::exp:
      case Primitive::expm1: {
        const dd::Exponential parts = dd::exponential(x);
        return function == Primitive::exp ? dd::unscaled(dd::exp(parts)) : dd::expm1(parts);
      }
      case Primitive::log: return dd::log(x);
      case Primitive::log1p: return dd::log1p(x);
      case Primitive::atan: return x.hi < 0 ? -dd::atan2(-x, {1}) : dd::atan2(x, {1});
      default: return sine_or_cosine(x, function == Primitive::sin);
    }
  }
};

}  // namespace assay::accuracy::formula

// Midpoints in double: the quickest arithmetic, which settles most results of 32 bits.
#pragma once

#include <cmath>

#include "accuracy/formula/ball_functions.hpp"
#include "accuracy/reference/double_double.hpp"

namespace assay::accuracy::formula {

// Between `least` and `most`, the error of a product is itself a double.
struct DoubleRange {
  using Size = double;  // of radii
  static constexpr double least = 0x1p-900;
  static constexpr double most = 0x1p1020;
  static constexpr double log_limit = 620;  // exp stays in range up to here
  static constexpr double least_radius = 0x1p-1020;
  static constexpr double log_of_least_radius = -708;
};

// Each operation gives a ball that holds its exact result. Where that has a side, its radius is the error
// itself, to within a few roundings.
struct DoubleArithmetic : DoubleRange {
  using Mid = double;
  using Result = Ball<DoubleArithmetic>;

  static constexpr double rough_error = 0;  // of `rough`, as a fraction
  ASSAY_HOST_DEVICE static double tiny() { return 0x1p-18; }

  ASSAY_HOST_DEVICE static double exactly(double value) { return value; }
  ASSAY_HOST_DEVICE static double rough(double a) { return a; }
  ASSAY_HOST_DEVICE static double negated(double a) { return -a; }
  ASSAY_HOST_DEVICE static double floor(double a) { return std::floor(a); }

  ASSAY_HOST_DEVICE static Result rounded(Dd a) { return {a.hi, fabs(a.lo), sign_of_size(a.lo)}; }
  ASSAY_HOST_DEVICE static Result sum(double a, double b) { return rounded(exact_sum(a, b)); }
  ASSAY_HOST_DEVICE static Result product(double a, double b) { return rounded(exact_product(a, b)); }

  ASSAY_HOST_DEVICE static Result quotient(double a, double b) {
    const double mid = a / b;
    const double remainder = fma(-mid, b, a);
    return remainder == 0 ? Result{mid, 0, Sign::zero} : Result{mid, fabs(mid) * 0x1p-53, Sign::either};
  }

  ASSAY_HOST_DEVICE static Result root(double a) {
    const double mid = sqrt(a);
    return fma(-mid, mid, a) == 0 ? Result{mid, 0, Sign::zero} : Result{mid, mid * 0x1p-53, Sign::either};
  }

  ASSAY_HOST_DEVICE static double exact_power(double a, double b) {
    return a == 2 && fabs(b) < 900 && b == rint(b) ? ldexp(1.0, static_cast<int>(b)) : NAN;
  }

  ASSAY_HOST_DEVICE static double exact_log(double a, double b) {
    int exponent = 0;
    return b == 2 && frexp(a, &exponent) == 0.5 ? exponent - 1.0 : NAN;
  }

  ASSAY_HOST_DEVICE static Evaluated<DoubleArithmetic> at(Primitive function, double x) {
    if (function > Primitive::erfc) {
      const Estimate estimate = special_function(function, x);
      const double value = ldexp(estimate.value.hi, estimate.scale);
      if (!(fabs(value) <= most)) return {whole_line<DoubleArithmetic>(), 0};
      return with_error(value, ldexp(estimate.radius, estimate.scale) + fabs(value) * 0x1p-52);
    }
    // NVIDIA documents up to 2.5 ulp, and 5.5 for erfc. Other libraries claim no more.
    const double value = from_library(function, x);
    return with_error(value, fabs(value) * (function == Primitive::erfc ? 0x1p-48 : 0x1p-50));
  }

 private:
  ASSAY_HOST_DEVICE static Evaluated<DoubleArithmetic> with_error(double value, double error) {
    if (value == 0 && error == 0) return {{0, 0, Sign::zero}, 0};
    return {{value, error + least_radius, Sign::either}, 0};
  }

  ASSAY_HOST_DEVICE static double from_library(Primitive function, double x) {
    switch (function) {
      case Primitive::exp: return exp(x);
      case Primitive::expm1: return expm1(x);
      case Primitive::log: return log(x);
      case Primitive::log1p: return log1p(x);
      case Primitive::sin: return sin(x);
      case Primitive::cos: return cos(x);
      case Primitive::atan: return atan(x);
      case Primitive::erf: return erf(x);
      default: return erfc(x);
    }
  }
};

}  // namespace assay::accuracy::formula

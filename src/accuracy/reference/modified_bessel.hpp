// i0 and i1, and the same times exp(-x), which formulas are built on.
#pragma once

#include <cmath>
#include <cstdint>

#include "accuracy/reference/double_double.hpp"
#include "accuracy/reference/estimate.hpp"
#include "accuracy/reference/estimating.hpp"
#include "accuracy/reference/kernels.hpp"
#include "accuracy/reference/special_tables.hpp"
#include "base/portable.hpp"

namespace assay::accuracy::modified_bessel {

// From here on, each function is exp(x)/sqrt(x) times a function of 1/x.
inline constexpr double large = 8;
inline constexpr double error = 0x1p-83;

// For x from 0 up to `large`.
ASSAY_HOST_DEVICE inline Dd near_zero(int order, double x) {
  const Dd square = exact_product(x, x);
  return order == 0 ? fits::i0(square.hi).at(square) : fits::i1(square.hi).at(square) * x;
}

// The function times exp(-x), for finite x >= large.
ASSAY_HOST_DEVICE inline Dd envelope(int order, double x) {
  const Dd inverse = 1.0 / Dd{x};
  return (order == 0 ? fits::far_i0(inverse.hi).at(inverse) : fits::far_i1(inverse.hi).at(inverse)) /
         square_root({x});
}

ASSAY_HOST_DEVICE inline Estimate of_size(int order, double x) {
  if (!precise::is_finite(x)) return precise::exactly(x);
  if (x == 0) return precise::exactly(1 - order);
  if (x < precise::two_terms_suffice) {
    Estimate estimate = precise::nudged(order == 0 ? 1 : x, x * x / (order == 0 ? 4 : 8));
    estimate.scale -= order;
    return estimate;
  }
  if (x < large) return within(error, near_zero(order, x));
  const double kept = fmin(x, 1000.0);
  const dd::Scaled growth = dd::exp(Dd{kept});
  return within(error, growth.value * envelope(order, kept), growth.scale);
}

// The function times exp(-x), for finite x >= 0.
ASSAY_HOST_DEVICE inline Estimate damped(int order, double x) {
  return within(error, x < large ? near_zero(order, x) * dd::unscaled(dd::exp(Dd{-x})) : envelope(order, x));
}

ASSAY_HOST_DEVICE inline double roughly(int order, double x) {
  if (!precise::is_finite(x)) return x;
  if (x < large)
    return order == 0 ? fits::i0(x * x).roughly_at(x * x) : fits::i1(x * x).roughly_at(x * x) * x;
  const double kept = fmin(x, 600.0);
  const double inverse = 1 / kept;
  return ::exp(kept) * ::sqrt(inverse) *
         (order == 0 ? fits::far_i0(inverse).roughly_at(inverse) : fits::far_i1(inverse).roughly_at(inverse));
}

}  // namespace assay::accuracy::modified_bessel

namespace assay::accuracy::precise {

ASSAY_HOST_DEVICE inline Estimate i0(double x) { return modified_bessel::of_size(0, fabs(x)); }
ASSAY_HOST_DEVICE inline Estimate i1(double x) { return times_sign(x, modified_bessel::of_size(1, fabs(x))); }
ASSAY_HOST_DEVICE inline Estimate i0e(double x) { return modified_bessel::damped(0, x); }
ASSAY_HOST_DEVICE inline Estimate i1e(double x) { return modified_bessel::damped(1, x); }

}  // namespace assay::accuracy::precise

namespace assay::accuracy::rough {

ASSAY_HOST_DEVICE inline Rough i0(double x) {
  if (x == 0 || precise::is_nan(x)) return {1 + x, 0};
  return {kept_over(modified_bessel::roughly(0, fabs(x)), 1)};
}

ASSAY_HOST_DEVICE inline Rough i1(double x) {
  // As with j1, x/2 can be midway between two subnormals. Here the true value is a hair further from zero.
  if (fabs(x) >= 0x1p-149 && fabs(x) < 0x1p-27)
    return {gpu::bit_cast<double>(gpu::bit_cast<std::uint64_t>(x / 2) | 1U), 0};
  if (x == 0 || !precise::is_finite(x)) return {x, 0};
  return {kept_in_range(copysign(modified_bessel::roughly(1, fabs(x)), x))};
}

}  // namespace assay::accuracy::rough

// A polynomial that stands in for the reference all over one box of a search of the doubles.
//
// Most of a search's boxes are so narrow that a dozen values of the reference fix all others to a thousandth
// of an ulp, at a tenth of the cost. That settles the distance of nearly every result. Any that is near a
// tie, the bound or the box's worst error still goes to the reference, so a search finds just what it would
// without.
#pragma once

#include <cmath>
#include <cstdint>

#include "accuracy/catalog/inputs.hpp"
#include "accuracy/judge/judge.hpp"

namespace assay::accuracy {

class Interpolant {
 public:
  static constexpr int terms = 8;
  // It passes through the first `terms` nodes, and must come close at the others.
  static constexpr int nodes = 12;
  static constexpr double margin = 0x1p-10;  // in ulps: it is 8 times closer at the nodes

  struct Reading {
    bool is_sure;  // of the distance, and of the error to within `margin`
    std::uint32_t distance;
    double error;
  };

  // Returns the bits of an input at which `fit` needs the reference's value.
  ASSAY_HOST_DEVICE static Bits node(const Interval& box, int index) {
    // The zeros of a Chebyshev polynomial, and then places where that is greatest.
    constexpr double places[nodes] = {-0.9808, 0.9808, -0.8315, 0.8315, -0.5556, 0.5556,
                                      -0.1951, 0.1951, -1,      1,      0.7071,  0};
    const Bits half = (box.last - box.first) / 2;
    const auto offset = static_cast<std::int64_t>(places[index] * static_cast<double>(half));
    return format_of(Element::f64).bits_at(box.first + half + static_cast<Bits>(offset));
  }

  ASSAY_HOST_DEVICE static Interpolant fit(const Interval& box, const Estimate* truths) {
    Interpolant fitted{};
    Dd values[nodes];
    const bool is_one_binade = box.first >> 52U == box.last >> 52U;
    if (!is_one_binade || box.count() < 1024 || !fitted.take_values(truths, values)) return fitted;
    fitted.centre_ = node(box, nodes - 1);
    double offsets[nodes];
    for (int i = 0; i < nodes; ++i) offsets[i] = fitted.offset_of(node(box, i));
    fitted.pass_through(offsets, values);

    // Only the linear term is worked in more than a double.
    const double reach = box.size() / 2;
    double curved = 0;
    for (int i = terms - 1; i >= 2; --i) curved = (curved + fabs(fitted.coefficients_[i])) * reach;
    curved *= reach;
    const double linear = fabs(fitted.slope_) * reach;
    fitted.is_usable_ = curved < 0x1p36 && linear < 0x1p47;
    fitted.rival_share_ = 1 - 0x1p-18 - (linear + curved) * 0x1p-50;
    for (int i = 0; i < nodes; ++i) {
      const Value value = fitted.at(offsets[i]);
      const Dd miss = values[i] - static_cast<double>(value.whole) - value.fraction;
      fitted.is_usable_ = fitted.is_usable_ && fabs(miss.hi) < margin / 8;
    }
    return fitted;
  }

  ASSAY_HOST_DEVICE bool is_usable() const { return is_usable_; }

  ASSAY_HOST_DEVICE Reading judge(Bits x, Bits got) const {
    const Value value = at(offset_of(x));
    const Bits expected = base_ + static_cast<Bits>(value.whole);
    const auto steps = static_cast<std::int32_t>(got - expected);
    // At a power of two the ulp changes.
    const bool is_in_binade = ((got ^ base_) | ((expected - 1) ^ base_) | (expected ^ base_)) >> 52U == 0;
    const bool is_near = got == expected + static_cast<Bits>(std::int64_t{steps}) && steps != INT32_MIN;
    return {is_in_binade && is_near && fabs(value.fraction) < 0.5 - margin,
            steps < 0 ? 0 - static_cast<std::uint32_t>(steps) : static_cast<std::uint32_t>(steps),
            fabs(steps - value.fraction)};
  }

  // Beside a result of the box with this error, one with an error under the returned value is not the worst:
  // in ulps, absolutely or relatively.
  ASSAY_HOST_DEVICE double least_rival(double error) const { return (error - 2 * margin) * rival_share_; }

 private:
  // The true value's size, in ulps beyond `base_`.
  struct Value {
    std::int64_t whole;
    double fraction;
  };

  // Adding this rounds to a whole number and leaves it in the low bits, far quicker than a conversion.
  static constexpr double shift = 0x1.8p52;

  ASSAY_HOST_DEVICE double offset_of(Bits x) const {
    return gpu::bit_cast<double>(gpu::bit_cast<Bits>(shift) + (x - centre_)) - shift;
  }

  ASSAY_HOST_DEVICE Value at(double offset) const {
    double rest = coefficients_[terms - 1];
    for (int i = terms - 2; i >= 0; --i) rest = fma(rest, offset, coefficients_[i]);
    const double shifted = fma(slope_, offset, rest) + shift;
    return {static_cast<std::int64_t>(gpu::bit_cast<Bits>(shifted) - gpu::bit_cast<Bits>(shift)),
            fma(slope_, offset, shift - shifted) + rest};
  }

  // Sets `base_`, and gives the values in ulps beyond it. They must all be well known, and in one binade.
  ASSAY_HOST_DEVICE bool take_values(const Estimate* truths, Dd* values) {
    const Estimate& middle = truths[nodes - 1];
    const int exponent = detail::exponent_of(middle.value.hi) + middle.scale;
    if (exponent < -960 || exponent > 1022) return false;
    for (int i = 0; i < nodes; ++i) {
      const double hi = truths[i].value.hi;
      if (hi == 0 || !(fabs(hi) < HUGE_VAL) || detail::has_minus(hi) != detail::has_minus(middle.value.hi))
        return false;
      const double to_ulps = power_of_two(52 - detail::exponent_of(hi));
      if (detail::exponent_of(hi) + truths[i].scale != exponent || !(truths[i].radius * to_ulps < 0x1p-20))
        return false;
      values[i] = scaled(truths[i].value, copysign(to_ulps, hi));
    }
    const double base = values[nodes - 1].hi;
    for (int i = 0; i < nodes; ++i) values[i] = values[i] - base;
    base_ = gpu::bit_cast<Bits>(ldexp(middle.value.hi, middle.scale));
    return true;
  }

  // Takes Newton's divided differences, and multiplies them out.
  ASSAY_HOST_DEVICE void pass_through(const double* offsets, const Dd* values) {
    Dd sum[terms];
    for (int i = 0; i < terms; ++i) sum[i] = values[i];
    for (int order = 1; order < terms; ++order) {
      for (int i = terms - 1; i >= order; --i)
        sum[i] = (sum[i] - sum[i - 1]) / (offsets[i] - offsets[i - order]);
    }
    for (int order = terms - 2; order >= 0; --order) {
      for (int i = order; i < terms - 1; ++i) sum[i] = sum[i] - sum[i + 1] * offsets[order];
    }
    for (int i = 0; i < terms; ++i) coefficients_[i] = sum[i].hi;
    slope_ = sum[1].hi;
    coefficients_[1] = sum[1].lo;
  }

  Bits centre_;  // of the inputs
  Bits base_;    // the result there
  double slope_;
  double coefficients_[terms];  // of what the slope leaves, in powers of the distance from the centre
  double rival_share_;
  bool is_usable_;
};

}  // namespace assay::accuracy

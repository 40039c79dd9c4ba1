// Sine and cosine in double-double, of any finite angle: `sine(radians(x))`, `sin_cos(half_turns(x))`.
#pragma once

#include <cmath>
#include <cstdint>

#include "accuracy/reference/double_double.hpp"
#include "accuracy/reference/series.hpp"
#include "accuracy/reference/tables.hpp"
#include "base/portable.hpp"

namespace assay::accuracy::dd {

// steps * pi/128 + rest, less whole turns. `rest` is at most half a step.
struct Angle {
  unsigned steps;
  Dd rest;
};

inline constexpr unsigned quarter_turn = 64;

ASSAY_HOST_DEVICE inline unsigned as_steps(double whole) {
  return static_cast<unsigned>(static_cast<int>(whole));
}

// Returns 64 bits of 1/(2 pi). Bit 64 is the first after the point.
ASSAY_HOST_DEVICE inline std::uint64_t turns_from_bit(unsigned first_bit) {
  const auto at = static_cast<int>(first_bit / 64);
  const unsigned shift = first_bit % 64;
  return (turns_per_radian(at) << shift) | (turns_per_radian(at + 1) >> 1U >> (63 - shift));
}

// Payne and Hanek's reduction, for |x| >= 2^-12: the significand times the 256 bits of 1/(2 pi) that give
// neither whole turns nor too little to matter. No double is within 2^-62 of a multiple of pi/2, so the
// leading 192 bits of the product leave over 120.
ASSAY_HOST_DEVICE inline __attribute__((noinline)) Angle radians_by_long_product(double x) {
  const auto bits = gpu::bit_cast<std::uint64_t>(fabs(x));
  const std::uint64_t significand = (bits & ((1ULL << 52U) - 1)) | (1ULL << 52U);
  const auto first_bit = static_cast<unsigned>(bits >> 52U) - 1075 + 64;
  // From the last word up. A carry is at most 2^53, so it cannot overflow.
  std::uint64_t carry = 0;
  const auto times_word = [&](unsigned word) {
    const std::uint64_t window = turns_from_bit(first_bit + 64 * word);
    const std::uint64_t sum = significand * window + carry;
    carry = gpu::high_product(significand, window) + (sum < carry ? 1 : 0);
    return sum;
  };
  times_word(3);
  const std::uint64_t low = times_word(2);
  const std::uint64_t middle = times_word(1);
  const std::uint64_t high = times_word(0) + (1ULL << 55U);

  // The top 8 bits count steps, to the nearest because half a step was added. Pieces of 48 convert exactly.
  const auto piece = [](std::uint64_t word) { return static_cast<double>(word & ((1ULL << 48U) - 1)); };
  const Dd turns =
      exact_sum((piece(high >> 8U) - 0x1p47) * 0x1p-56, piece((high << 40U) | (middle >> 24U)) * 0x1p-104) +
      piece((middle << 24U) | (low >> 40U)) * 0x1p-152 + piece(low << 8U) * 0x1p-200;
  const auto steps = static_cast<unsigned>(high >> 56U);
  const Dd rest = turns * scaled(pi(), 2);
  return x < 0 ? Angle{0 - steps, -rest} : Angle{steps, rest};
}

// Near a multiple of pi/2, `rest` is good to 2^-102 of itself.
ASSAY_HOST_DEVICE inline Angle radians(double x) {
  if (fabs(x) < 0x1p20) {
    const double steps = rint(x * (128 * one_over_pi().hi));
    const Dd second = exact_product(steps, pi().lo / -128);
    const Dd rest =
        exact_sum(fma(steps, pi().hi / -128, x), second.hi) + fma(steps, pi_third_part / -128, second.lo);
    // Three doubles of pi leave an error of 2^-158 x.
    if (fabs(rest.hi) >= 0x1p-54 * fabs(x)) return {as_steps(steps), rest};
  }
  return radians_by_long_product(x);
}

// pi x. `rest` is good to 2^-104 of itself, unless it is below 2^-960.
ASSAY_HOST_DEVICE inline Angle half_turns(double x) {
  const double within_turn = fma(-2.0, rint(x / 2), x);
  const double steps = rint(128 * within_turn);
  return {as_steps(steps), pi() * fma(steps, -1.0 / 128, within_turn)};
}

// Good to 2^-108 radians, as in `radians(x.hi) + radians(x.lo)`.
ASSAY_HOST_DEVICE inline Angle operator+(Angle a, Angle b) {
  const Dd rest = a.rest + b.rest;
  const double carry = rint(rest.hi * (128 * one_over_pi().hi));
  return {a.steps + b.steps + as_steps(carry), rest - scaled(pi(), carry / 128)};
}

ASSAY_HOST_DEVICE inline Dd sine_of_steps(unsigned steps) {
  const auto within_half_turn = static_cast<int>(steps % 128);
  const Dd size = tabled_sin(within_half_turn > 64 ? 128 - within_half_turn : within_half_turn);
  return steps % 256 < 128 ? size : -size;
}

struct SinCos {
  Dd sin;
  Dd cos;
};

// Each is good to 2^-97 of itself. Near 1 in size, the distance from there is good to 2^-83 of itself, or
// as well as lo can hold it. An exact zero has either sign.
ASSAY_HOST_DEVICE inline SinCos sin_cos(Angle angle) {
  constexpr Dd odd_leading[] = {one_over(-6), one_over(120)};
  constexpr double odd_trailing[] = {-1.0 / 5040, 1.0 / 362880, -1.0 / 39916800};
  constexpr Dd even_leading[] = {one_over(-2), one_over(24)};
  constexpr double even_trailing[] = {-1.0 / 720, 1.0 / 40320, -1.0 / 3628800, 1.0 / 479001600};
  const Dd square = angle.rest * angle.rest;
  const Dd sin_rest =
      dominated_sum(angle.rest, angle.rest * square * series(square, odd_leading, odd_trailing));
  const Dd cos_rest_less_one = square * series(square, even_leading, even_trailing);
  const auto turned = [&](Dd value, Dd slope) {
    return dominated_sum(value, dominated_sum(slope * sin_rest, value * cos_rest_less_one));
  };
  const Dd sin_steps = sine_of_steps(angle.steps);
  const Dd cos_steps = sine_of_steps(angle.steps + quarter_turn);
  return {turned(sin_steps, cos_steps), turned(cos_steps, -sin_steps)};
}

ASSAY_HOST_DEVICE inline Dd sine(Angle angle) { return sin_cos(angle).sin; }
ASSAY_HOST_DEVICE inline Dd cosine(Angle angle) { return sin_cos(angle).cos; }

}  // namespace assay::accuracy::dd

// Whatever a formula's evaluators claim must hold of MPFR's value.
#include <gtest/gtest.h>
#include <mpfr.h>

#include <array>
#include <cmath>
#include <ios>

#include "accuracy/formula/formula.hpp"
#include "accuracy/formula/oracle.hpp"

namespace assay::accuracy::formula {
namespace {

using holding::draw_factor;
using holding::Draws;
using oracle::Expression;

bool is_same_special(double value, const Real& truth) {
  if (std::isnan(value)) return mpfr_nan_p(truth) != 0;
  return mpfr_regular_p(truth) == 0 && mpfr_get_d(truth, MPFR_RNDN) == value &&
         (mpfr_signbit(truth) != 0) == std::signbit(value);
}

// `noise` is how wrong `truth` itself may be.
bool holds(Dd mid, double radius, Sign side, const Real& truth, double noise) {
  Real gap(oracle::bits);
  mpfr_sub_d(gap, truth, mid.hi, MPFR_RNDN);
  mpfr_sub_d(gap, gap, mid.lo, MPFR_RNDN);
  const double off = mpfr_get_d(gap, MPFR_RNDZ);
  return std::fabs(off) <= radius + noise && (off <= noise || side == Sign::plus || side == Sign::either) &&
         (off >= -noise || side == Sign::minus || side == Sign::either);
}

template <class A>
bool holds(const Number<A>& number, const Real& truth) {
  if (is_unknown(number)) return true;
  if (is_special(number)) return is_same_special(A::rough(number.ball.mid), truth);
  if (mpfr_number_p(truth) == 0) return false;
  const Sign sign = sign_of(number);
  if (sign != Sign::either && sign != sign_of_size(mpfr_cmp_ui(truth, 0))) return false;
  Real held = truth;
  if (is_far(number)) {
    mpfr_abs(held, held, MPFR_RNDN);
    mpfr_log(held, held, MPFR_RNDN);
  }
  const double noise = (std::fmin(std::fabs(mpfr_get_d(held, MPFR_RNDZ)), 1e308) + (is_far(number) ? 1 : 0)) * 0x1p-300;
  return holds(Dd{number.ball.mid}, number.ball.radius, number.ball.side, held, noise);
}

bool holds(const Estimate& estimate, const Real& truth) {
  const auto [hi, lo] = estimate.value;
  if (estimate.radius == HUGE_VAL) return true;
  if (hi == 0 || !std::isfinite(hi)) return is_same_special(hi, truth);
  if (mpfr_regular_p(truth) == 0 || (mpfr_signbit(truth) != 0) != (hi < 0)) return false;
  if (std::fabs(hi) < 0x1p-800 || std::fabs(hi) > 0x1p800) return false;
  if (std::ilogb(hi) + estimate.scale > 1110) return mpfr_get_exp(truth) > 1100;
  if (std::ilogb(hi) + estimate.scale < -1210) return mpfr_get_exp(truth) < -1199;
  Real unscaled = truth;
  mpfr_mul_2si(unscaled, truth, -estimate.scale, MPFR_RNDN);
  const double noise = std::fabs(hi) * 0x1p-300;
  if (estimate.radius > 0) return holds(estimate.value, estimate.radius, Sign::either, unscaled, noise);
  // With no radius, it is on the true side of the nearest place where a double rounds.
  const double boundary = halfway_or_zero(estimate.value);
  return holds(estimate.value, std::fabs(hi) * 0x1p-102, Sign::either, unscaled, noise) &&
         holds({hi, boundary}, HUGE_VAL, sign_of_size(lo - boundary), unscaled, noise);
}

bool holds(Rough rough, const Real& truth) {
  const double size = std::fabs(rough.value);
  if (rough.band == HUGE_VAL) return true;
  if (size == 0 || !std::isfinite(size)) return is_same_special(rough.value, truth);
  if (mpfr_regular_p(truth) == 0 || (mpfr_signbit(truth) != 0) != (rough.value < 0)) return false;
  if (size > 0x1p210) return mpfr_get_exp(truth) > 200;
  if (size < 0x1p-210) return mpfr_get_exp(truth) < -199;
  const bool is_odd = gpu::bit_cast<std::uint64_t>(size) % 2 != 0;
  const double radius = rough.band == 0 && is_odd ? std::nextafter(size, HUGE_VAL) - size : size * rough.band;
  return holds({rough.value}, radius, Sign::either, truth, size * 0x1p-300);
}

struct Counts {
  int checked = 0;
  int undecided = 0;
};

void check(const Expression& expression, const Formula& formula, double x, double y, Counts& counts) {
  const std::optional<Real> truth = oracle::value_at(expression, x, y);
  if (!truth) return;
  const Evaluator evaluator = formula.evaluator();
  const Estimate exact = formula.exact(x, y).estimate;
  ++counts.checked;
  counts.undecided += exact.radius > 0x1p-100 * std::fabs(exact.value.hi) ? 1 : 0;
  const std::array held = {holds(evaluator.in_double(x, y), *truth), holds(evaluator.in_dd(x, y), *truth),
                           holds(evaluator.rough(x, y), *truth), holds(evaluator.precise(x, y), *truth),
                           holds(exact, *truth)};
  ASSERT_EQ(held, (std::array{true, true, true, true, true}))
      << expression.text << std::hexfloat << " at " << x << ", " << y << " is " << mpfr_get_d(*truth, MPFR_RNDN);
}

double random_input(Draws& draws) {
  static const std::vector<double> specials = holding::special_values();
  switch (static_cast<int>(draws.whole(0, 7))) {
    case 0: return specials[static_cast<std::size_t>(draws.whole(0, specials.size() - 1.0))];
    case 1: return draws.sized(-1074, 1023);
    case 2: return static_cast<float>(draws.sized(-149, 127));
    case 3: return draws.sized(-60, -10);
    case 4: return draws.sized(2, 12);
    case 5: return draws.near(draws.whole(-4, 4) / 2);
    default: return draws.sized(-4, 3);
  }
}

TEST(FormulaEnclosure, EachFunctionAtSpecialValues) {
  const Expression x = oracle::variable('x');
  Counts counts;
  for (const oracle::Unary& unary : oracle::unaries) {
    const Expression call = oracle::applied(unary, x);
    const Formula formula(call.text);
    for (const double at : holding::special_values()) ASSERT_NO_FATAL_FAILURE(check(call, formula, at, 0, counts));
  }
  const std::array<double, 12> pairs = {0.0, -0.0, 0.5, 1, -1, 2, -2, -3, 2.5, HUGE_VAL, -HUGE_VAL, NAN};
  for (const oracle::Binary& binary : oracle::binaries) {
    const Expression call = oracle::applied(binary, x, oracle::variable('y'));
    const Formula formula(call.text);
    for (const double first : pairs)
      for (const double second : pairs) ASSERT_NO_FATAL_FAILURE(check(call, formula, first, second, counts));
  }
  EXPECT_GT(counts.checked, 3500);
  EXPECT_EQ(counts.undecided, 0);
}

// A quotient has a low part and a radius, which a variable has not.
TEST(FormulaEnclosure, EachFunctionOfAnInexactArgument) {
  const Expression third = oracle::applied(oracle::binaries[3], oracle::variable('x'), oracle::literal("3"));
  Draws draws(2);
  for (const oracle::Unary& unary : oracle::unaries) {
    const Expression call = oracle::applied(unary, third);
    const Formula formula(call.text);
    Counts counts;
    for (int i = 0; i < 12 * draw_factor(); ++i)
      ASSERT_NO_FATAL_FAILURE(check(call, formula, 3 * random_input(draws), 0, counts));
    EXPECT_GT(counts.checked, 4) << call.text;
    EXPECT_EQ(counts.undecided, 0) << call.text;
  }
}

TEST(FormulaEnclosure, RandomFormulas) {
  Draws draws(3);
  Counts counts;
  for (int i = 0; i < 400 * draw_factor(); ++i) {
    const Expression expression = oracle::random_expression(draws, 2 + i % 3);
    const Formula formula(expression.text);
    for (int j = 0; j < 6; ++j) {
      const double x = random_input(draws);
      ASSERT_NO_FATAL_FAILURE(check(expression, formula, x, random_input(draws), counts));
    }
  }
  EXPECT_GT(counts.checked, 1800 * draw_factor());
  EXPECT_LT(counts.undecided, counts.checked / 100);
}

}  // namespace
}  // namespace assay::accuracy::formula

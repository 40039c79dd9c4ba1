// The precise and rough references of the special functions, held to the exact ones.
#include <gtest/gtest.h>
#include <mpfr.h>

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <ios>

#include "accuracy/exact/functions.hpp"
#include "accuracy/exact/real.hpp"
#include "accuracy/reference/bessel.hpp"
#include "accuracy/reference/error_function.hpp"
#include "accuracy/reference/gamma.hpp"
#include "accuracy/reference/holding.hpp"
#include "accuracy/reference/inverse_error_function.hpp"
#include "accuracy/reference/modified_bessel.hpp"
#include "base/portable.hpp"

namespace assay::accuracy::holding {
namespace {

struct Function {
  const char* name;
  Estimate (*precise)(double);
  Rough (*rough)(double);
  int (*exact)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
};

#define FUNCTION(name) (Function{#name, precise::name, rough::name, exact::name})

// `truth` is cut towards zero, and `is_cut` if that lost anything.
const char* fault_of_digits(Rough rough, const Real& truth, bool is_cut) {
  const double cut = std::fabs(mpfr_get_d(truth, MPFR_RNDZ));
  const double size = std::fabs(rough.value);
  const bool is_double = !is_cut && mpfr_cmpabs(truth, Real(53, cut)) == 0;
  for (const double anchor : {0.5, 1.0, 2.0})
    if ((size < anchor) != (cut < anchor) || (size == anchor && !is_double)) return "on the wrong side";
  if (rough.band == 0) {
    const std::uint64_t to_odd = gpu::bit_cast<std::uint64_t>(cut) | (is_double ? 0 : 1);
    return gpu::bit_cast<std::uint64_t>(size) == to_odd ? nullptr : "no band, yet not rounded to odd";
  }
  Real gap(53);
  mpfr_sub_d(gap, truth, rough.value, MPFR_RNDN);
  return std::fabs(mpfr_get_d(gap, MPFR_RNDN)) <= rough.band * size ? nullptr : "outside the band";
}

const char* fault_of(Rough rough, const Real& truth, bool is_cut) {
  if (mpfr_nan_p(truth) || std::isnan(rough.value))
    return mpfr_nan_p(truth) && std::isnan(rough.value) ? nullptr : "NaN on one side only";
  if ((mpfr_signbit(truth) != 0) != std::signbit(rough.value)) return "wrong sign";
  const double cut = std::fabs(mpfr_get_d(truth, MPFR_RNDZ));
  const double size = std::fabs(rough.value);
  if (!mpfr_regular_p(truth) && !is_cut) return size == cut ? nullptr : "not the exact zero or infinity";
  if (cut > 0x1p200) return size > 0x1p199 && std::isfinite(size) ? nullptr : "not huge";
  if (cut < 0x1p-200) return size < 0x1p-199 && size > 0 ? nullptr : "not tiny";
  return fault_of_digits(rough, truth, is_cut);
}

// Tries both references of a function. Only one with zeros away from 0 may have an `absolute` radius.
class Trial {
 public:
  explicit Trial(Function function, double absolute = 0)
      : function_(function), absolute_(absolute), holder_(function.name, HUGE_VAL) {
    for (const double x : special_values()) at(x);
    for (int i = 0; i < 60 * draw_factor(); ++i) {
      at(draws_.any_bits());
      at(draws_.sized(-70, 70));
      at(static_cast<float>(draws_.sized(-149, 127)));
    }
    expect_few_floats_in_doubt();
  }

  void at(double x) {
    const Estimate estimate = function_.precise(x);
    Real truth(estimate.radius < 0x1p-110 * std::fabs(estimate.value.hi) ? 320 : 128);
    const int rounding = function_.exact(truth, Real(53, x), MPFR_RNDZ);
    holder_.hold_to(estimate, truth, rounding, x);
    const double height = 1 / std::sqrt(std::fmax(std::fabs(x), 1));
    EXPECT_FALSE(estimate.radius > 0x1p-78 * std::fabs(estimate.value.hi) + absolute_ * height)
        << function_.name << " has a wide radius at " << std::hexfloat << x;
    EXPECT_STREQ(fault_of(function_.rough(x), truth, rounding != 0), nullptr)
        << "rough " << function_.name << " at " << std::hexfloat << x;
  }

  void between(double low, double high) {
    for (int i = 0; i < 100 * draw_factor(); ++i) at(draws_.between(low, high));
  }

  void around(std::initializer_list<double> points) {
    for (const double x : points) {
      for (const double close : {x, std::nextafter(x, -HUGE_VAL), std::nextafter(x, HUGE_VAL)}) at(close);
      for (int i = 0; i < 4 * draw_factor(); ++i) at(draws_.near(x));
    }
  }

  // If the sign changes between these.
  void around_zero(double low, double high) {
    const auto is_negative = [&](double x) { return function_.precise(x).value.hi < 0; };
    if (is_negative(low) == is_negative(high)) return;
    while (std::nextafter(low, high) != high) {
      const double middle = (low + high) / 2;
      (is_negative(middle) == is_negative(low) ? low : high) = middle;
    }
    ++zeros_;
    around({low});
  }

  int zeros() const { return zeros_; }

 private:
  // Every float in doubt costs a call of MPFR. This many draws find any one binade of them.
  void expect_few_floats_in_doubt() const {
    int in_doubt = 0;
    for (std::uint64_t i = 0; i < 20000; ++i) {
      const auto bits = static_cast<std::uint32_t>(gpu::random_bits(7, i));
      const auto [value, band] = function_.rough(gpu::bit_cast<float>(bits));
      const double size = std::fabs(value);
      if (static_cast<float>(size * (1 - band)) < static_cast<float>(size * (1 + band))) ++in_doubt;
    }
    EXPECT_EQ(in_doubt, 0) << function_.name;
  }

  Function function_;
  double absolute_;
  Holder holder_;
  Draws draws_;
  int zeros_ = 0;
};

TEST(SpecialReferences, ErrorFunctions) {
  for (const Function& function : {FUNCTION(erf), FUNCTION(erfc), FUNCTION(erfcx), FUNCTION(normcdf)}) {
    Trial trial(function);
    trial.between(-2, 2);
    trial.between(-13, 13);
    trial.between(-55, 55);
    for (const double sign : {-1, 1})
      for (const double edge :
           {0x1p-55, 0.5, M_SQRT1_2, 4.0, 6.0, 12.0, 12 * M_SQRT2, 27.2, 38.5, 50.0, 0x1p60})
        trial.around({sign * edge});
  }
}

TEST(SpecialReferences, InverseErrorFunctions) {
  for (const Function& function : {FUNCTION(erfinv), FUNCTION(erfcinv), FUNCTION(normcdfinv)}) {
    Trial trial(function);
    trial.between(-1, 1);
    trial.between(0, 2);
    trial.around({-1, -0.5, 0x1p-1074, 0x1p-1022, 0x1p-50, 0.25, 0.5, 0.75, 1, 1.5, 2});
    Draws draws;
    for (int i = 0; i < 60 * draw_factor(); ++i) trial.at(std::exp(-std::exp(draws.between(-0.4, 6.6))));
  }
}

void try_gamma(Trial& trial) {
  trial.between(-3, 3);
  trial.between(-30, 30);
  trial.between(-260, 260);
  trial.around({-0x1p52, -1e9, -250, -184, -171, -24, -23, -7, -2, -1, -0.5, 0x1p-24});
  trial.around({0.5, 1, 1.5, 2, 2.5, 3, 24, 171.62, 0x1p100, 2.56e305});
}

TEST(SpecialReferences, Gamma) {
  Trial trial(FUNCTION(tgamma));
  try_gamma(trial);
  for (int n = 1; n <= 23; ++n) {
    trial.at(n);
    EXPECT_EQ(precise::tgamma(n).radius, 0) << n;
  }
}

TEST(SpecialReferences, LogGamma) {
  Trial trial(FUNCTION(lgamma), 0x1p-92);
  try_gamma(trial);
  for (int pole = -2; pole >= -18; --pole)
    for (const double side : {pole - 0.5, pole + 0.5}) trial.around_zero(side, std::nextafter(pole, side));
  EXPECT_GE(trial.zeros(), 28);
  for (const double x : {1 - 0x1p-53, 1 + 0x1p-52, 2 - 0x1p-52, 2 + 0x1p-51})
    EXPECT_LT(precise::lgamma(x).radius, 0x1p-130);
}

TEST(SpecialReferences, Digamma) {
  Trial trial(FUNCTION(digamma), 0x1p-85);
  try_gamma(trial);
  trial.around({-0x1p-60, 0x1p-60, 0x1p-26});
  trial.around_zero(1, 2);
  for (int pole = 0; pole > -10; --pole) trial.around_zero(pole - 0.99, pole - 0.01);
  EXPECT_EQ(trial.zeros(), 11);
}

TEST(SpecialReferences, ModifiedBesselFunctions) {
  for (const Function& function : {FUNCTION(i0), FUNCTION(i1)}) {
    Trial trial(function);
    trial.between(-9, 9);
    trial.between(8, 200);
    trial.around({-8, 0x1p-125, 0x1p-30, 0x1p-27, 4, 8, 16, 64, 600, 713.9, 1000});
  }
}

TEST(SpecialReferences, BesselFunctions) {
  for (const Function& function : {FUNCTION(j0), FUNCTION(j1), FUNCTION(y0), FUNCTION(y1)}) {
    Trial trial(function, 0x1p-91);
    trial.between(-2, 16);
    trial.between(12, 100);
    trial.around({-16, 0x1p-125, 0x1p-50, 0x1p-30, 0x1p-27, 16, 0x1p20});
    for (int x = 0; x < 32; ++x) trial.around_zero(x + 0.5, x + 1.5);
    for (const double x : {1e3, 1e6, 1e10, 1e15}) trial.around_zero(x, x + 3.125);
    EXPECT_GE(trial.zeros(), 14) << function.name;
  }
}

}  // namespace
}  // namespace assay::accuracy::holding

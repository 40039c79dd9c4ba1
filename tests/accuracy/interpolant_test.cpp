#include "accuracy/judge/interpolant.hpp"

#include <gtest/gtest.h>

#include <array>

#include "accuracy/judge/reference.hpp"

namespace assay::accuracy {
namespace {

constexpr Format doubles = format_of(Element::f64);

Interval box_at(double x, unsigned shift) {
  const Bits first = doubles.ordinal_of(doubles.encode(x)) >> shift << shift;
  return {first, first + (Bits{1} << shift) - 1};
}

Interpolant fitted(const Reference& reference, const Interval& box) {
  std::array<Estimate, Interpolant::nodes> truths{};
  for (int i = 0; i < Interpolant::nodes; ++i)
    truths.at(i) = reference.precise(doubles.decode(Interpolant::node(box, i)), 0);
  return Interpolant::fit(box, truths.data());
}

// Returns how many of its readings were sure.
int expect_as_the_reference(const Reference& reference, const Interval& box, int draws) {
  const Interpolant interpolant = fitted(reference, box);
  int sure = 0;
  for (int i = 0; interpolant.is_usable() && i < draws; ++i) {
    const Bits x = doubles.bits_at(box.at_random(gpu::random_bits(box.first, i)));
    const Estimate truth = reference.precise(doubles.decode(x), 0);
    const Bits got = judge(doubles, 0, truth, false).expected + i % 7 - 3;
    const Verdict verdict = judge(doubles, got, truth, false);
    const Interpolant::Reading reading = interpolant.judge(x, got);
    if (!reading.is_sure) continue;
    ++sure;
    EXPECT_EQ(reading.distance, verdict.distance) << std::hexfloat << doubles.decode(x);
    EXPECT_NEAR(reading.error, verdict.error, Interpolant::margin / 2) << std::hexfloat << doubles.decode(x);
  }
  return sure;
}

TEST(Interpolant, JudgesAsTheReferenceDoesInBoxesOfEveryWidth) {
  constexpr int draws = 40;
  for (const char* name : {"exp", "log", "sin", "tan", "erfc", "tgamma", "j0", "rsqrt", "(exp(x) - 1)/x"}) {
    const auto reference = reference_named(name);
    int sure = 0;
    for (const double x : {-149.83, -0.7, 1e-200, 0.41, 1.0001, M_PI_2, 2.404, 20.5, 700.1, 1e9}) {
      for (unsigned shift = 11; shift <= 51; shift += 4)
        sure += expect_as_the_reference(*reference, box_at(x, shift), draws);
    }
    EXPECT_GT(sure, 30 * draws) << name;
  }
}

TEST(Interpolant, RefusesABoxWithAStepAKinkOrManyWaves) {
  const Interval box = box_at(1.5, 30);
  EXPECT_TRUE(fitted(*reference_named("x < 2 ? x/5 : x/6"), box).is_usable());
  for (const char* formula :
       {"x < 1.5000001 ? x/5 : x/5 + 1e-17", "0.3 + abs(x - 1.5000001)/1e6", "3 + sin(x*1e9)/1e15"})
    EXPECT_FALSE(fitted(*reference_named(formula), box).is_usable()) << formula;
}

}  // namespace
}  // namespace assay::accuracy

#include "accuracy/matrix/finder.hpp"

#include <gtest/gtest.h>

#include "matrix/simulated.hpp"

namespace assay::matrix {
namespace {

using test::BlockFma;
using test::Numbers;

Model exact_model_of(const Unit& unit) {
  const Fit fit = find_model(unit);
  EXPECT_TRUE(fit.is_exact);
  const Model model = fit.model.value_or(Model{unit.type, unit.depth, 1, 1});
  EXPECT_EQ(unit.prove(model, 5000, 99).mismatches, 0U);
  return model;
}

struct Published {
  const char* name;
  BlockFma fma;
};

void PrintTo(const Published& card, std::ostream* out) {
  *out << card.name;
}  // NOLINT(readability-identifier-naming)

class PublishedCard : public testing::TestWithParam<Published> {};

TEST_P(PublishedCard, HasItsParametersFound) {
  const BlockFma& fma = GetParam().fma;
  const Model model = exact_model_of(test::unit_of(fma));
  EXPECT_EQ(model.block, fma.size);
  EXPECT_EQ(model.run, fma.size);
  EXPECT_EQ(model.fraction_bits, 23 + fma.extra_alignment_bits);
  EXPECT_EQ(model.sum_bits, std::min(23, model.fraction_bits));
  EXPECT_EQ(model.sum_rounding, Rounding::toward_zero);
  EXPECT_EQ(model.subnormal_inputs, SubnormalInputs::kept);
  EXPECT_EQ(model.least_exponent, fma.least_exponent);
  EXPECT_FALSE(model.adds_c_last || model.flushes_sums || model.saturates);
}

// From the models at github.com/north-numerical-computing/MATLAB-tensor-core.
INSTANTIATE_TEST_SUITE_P(Finder, PublishedCard,
                         testing::Values(Published{"V100_f16", {Element::f16, 4, 0}},
                                         Published{"A100_f16", {Element::f16, 8, 1}},
                                         Published{"A100_bf16", {Element::bf16, 8, 1}},
                                         Published{"A100_tf32", {Element::tf32, 4, 1}},
                                         Published{"Ada_e4m3", {Element::e4m3, 16, -10}},
                                         Published{"Ada_e5m2", {Element::e5m2, 16, -10}},
                                         Published{"H100_bf16", {Element::bf16, 16, 2, -133}},
                                         Published{"H100_e4m3", {Element::e4m3, 32, -10}},
                                         Published{"B200_tf32", {Element::tf32, 8, 2, -133}},
                                         Published{"B200_e5m2", {Element::e5m2, 32, 2}}),
                         testing::PrintToStringParamName());

TEST(Finder, FindsRoundingToNearestAndManyBits) {
  const Model model = exact_model_of(test::unit_of({Element::f16, 2, 12, no_least_exponent, true}));
  EXPECT_EQ(model.block, 2);
  EXPECT_EQ(model.fraction_bits, 35);
  EXPECT_EQ(model.sum_rounding, Rounding::nearest_even);
}

TEST(Finder, FindsFp8ThatIsWidenedInterleavedAndAddedToCLast) {
  const Model model =
      exact_model_of(test::unit_of(Element::e4m3, 32, [](const Numbers& a, const Numbers& b, float c) {
        const auto by_turns = [](const Numbers& numbers) {
          Numbers sorted(32);
          for (int k = 0; k < 32; ++k) sorted[k / 2 % 2 * 16 + k / 4 * 2 + k % 2] = numbers[k];
          return sorted;
        };
        return BlockFma{Element::f16, 16, 2}(by_turns(a), by_turns(b), 0) + c;
      }));
  EXPECT_EQ(model.block, 16);
  EXPECT_EQ(model.run, 2);
  EXPECT_EQ(model.fraction_bits, 25);
  EXPECT_TRUE(model.adds_c_last);
}

TEST(Finder, FindsSubnormalsThatAreWidenedFirst) {
  const Model model = exact_model_of(test::unit_of(Element::f16, 16, BlockFma{Element::tf32, 8, 1}));
  EXPECT_EQ(model.subnormal_inputs, SubnormalInputs::normalised);
}

TEST(Finder, FindsFlushedSubnormals) {
  const auto flushed = [](auto x, double least) { return std::abs(x) < least ? 0 : x; };
  const Model model = exact_model_of(test::unit_of(Element::f16, 16, [&](Numbers a, Numbers b, float c) {
    for (double& x : a) x = flushed(x, 0x1p-14);
    for (double& x : b) x = flushed(x, 0x1p-14);
    return BlockFma{Element::f16, 8, 1}(a, b, flushed(c, 0x1p-126));
  }));
  EXPECT_EQ(model.subnormal_inputs, SubnormalInputs::flushed);
  EXPECT_TRUE(model.flushes_sums);
}

TEST(Finder, SaysThatNoModelFitsAPairwiseSum) {
  EXPECT_FALSE(find_model(test::unit_of(Element::f16, 8, test::pairwise)).model);
}

TEST(Finder, SaysThatNoModelFitsAUnitThatIgnoresItsOperands) {
  EXPECT_FALSE(find_model(test::unit_of(Element::f16, 16, [](auto&, auto&, float c) { return c; })).model);
}

TEST(Finder, SaysWhenOnlyTheEndsOfTheRangeDoNotFit) {
  const Fit fit = find_model(test::unit_of(Element::f16, 16, [](const Numbers& a, const Numbers& b, float c) {
    const float result = BlockFma{Element::f16, 8, 1}(a, b, c);
    return std::isinf(result) ? NAN : result;
  }));
  EXPECT_EQ(fit.model.value_or(Model{}).block, 8);
  EXPECT_FALSE(fit.is_exact);
}

TEST(Model, CutsEachTermBeforeItAdds) {
  const Model fp8{Element::e4m3, 32, 32, 32, 13, 13};
  const std::vector<std::uint8_t> ones(40, 0x38);
  EXPECT_EQ(dot(fp8, ones.data(), ones.data(), 40, 8192), 8232);
  EXPECT_EQ(dot(fp8, ones.data(), ones.data(), 40, 16384), 16384);
}

}  // namespace
}  // namespace assay::matrix

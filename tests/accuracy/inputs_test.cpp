#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "accuracy/assessing.hpp"
#include "accuracy/catalog/types.hpp"
#include "accuracy/sweep/edges.hpp"
#include "base/errors.hpp"

namespace assay::accuracy {
namespace {

constexpr Format f32 = format_of(Element::f32);

Inputs inputs_in(const std::string& range, const char* name = "expf") {
  return test::plan_of(name, test::every_input_in(range)).inputs;
}

std::string reread(const std::string& range, Element type = Element::f32) {
  return range_text(parse_range(range, type), type);
}

std::string refusal(const std::string& range, Element type = Element::f32) {
  try {
    return "accepted as " + reread(range, type);
  } catch (const UsageError& error) {
    return error.what();
  }
}

TEST(Range, IncludesBothEnds) {
  const Inputs inputs = inputs_in("1:2");
  EXPECT_EQ(inputs.count, (1U << 23U) + 1);
  EXPECT_EQ(f32.decode(inputs.at(0).x), 1);
  EXPECT_EQ(f32.decode(inputs.at(1U << 23U).x), 2);
  EXPECT_EQ(inputs_in("-1e-45:1e-45").count, 4U);
  EXPECT_EQ(inputs_in("0:0").count, 1U);
  EXPECT_EQ(inputs_in("-0:0").count, 2U);
  EXPECT_EQ(inputs_in("-inf:inf").count, 0xff000002U);
}

TEST(Range, ReadsNumbersAsPeopleTypeThem) {
  EXPECT_EQ(reread(" -0x1.8p1 : +1e1 "), "-3:10");
  EXPECT_EQ(reread("0.1:0.1"), "0.1:0.1");
  EXPECT_EQ(reread("2^-2:1e99"), "0.25:3.4028235e+38");
  EXPECT_EQ(reread("inf:inf"), "inf:inf");
}

TEST(Range, ItsTextReadsBackTheSame) {
  for (const char* typed :
       {"1e-45:1e-45", "-3.4028235e38:-3.4028235e38", "-0:0", "0.1:0.10000001", "-inf:-inf",
        "0x1.5c87fap-84:0x1.5c87fap-84", "0x1.00000ap0:0x1.00000cp0", "3.4028235e38:inf"}) {
    for (const Element type : {Element::f32, Element::f64}) {
      EXPECT_EQ(parse_range(reread(typed, type), type).first, parse_range(typed, type).first) << typed;
      EXPECT_EQ(parse_range(reread(typed, type), type).last, parse_range(typed, type).last) << typed;
    }
  }
}

TEST(Range, IsReadInEachType) {
  EXPECT_EQ(reread("-1e9:0.1", Element::f16), "-65504:0.099975586");
  EXPECT_EQ(reread("-INF:-0x1p-1074", Element::f64), "-inf:-5e-324");
  EXPECT_EQ(refusal("1e5:1e6", Element::f16), "'1e5:1e6' is empty: no f16 number lies in it");
  EXPECT_THROW(parse_point("1e5", Element::f16), UsageError);
  EXPECT_EQ(parse_point("NaN, -0", Element::bf16), (std::vector<Bits>{0x7fff, 0x8000}));
}

TEST(Inputs, EveryOneComesOnce) {
  for (const char* name : {"expf16", "powf16"}) {
    const Inputs inputs = inputs_in("-1e-6:3e-6", name);
    std::set<std::pair<Bits, Bits>> seen;
    for (std::uint64_t i = 0; i < inputs.count; ++i) {
      EXPECT_TRUE(inputs.spans(inputs.at(i)));
      seen.emplace(inputs.at(i).x, inputs.at(i).y);
    }
    EXPECT_EQ(seen.size(), inputs.has_y() ? 69U * 69 : 69U);
  }
}

TEST(Inputs, PairsHaveQuietNansAndWholeExponentsWhereAsked) {
  const Inputs inputs = test::plan_of("powf.integer_y", test::sample_of(20'000)).inputs;
  int nans = 0;
  for (std::uint64_t i = 0; i < inputs.count; ++i) {
    const auto [x, y] = inputs.at(i);
    if (f32.is_nan(x)) nans += (x & 0x400000) != 0 ? 1 : -1000;
    EXPECT_TRUE(f32.is_nan(y) || f32.decode(y) == std::trunc(f32.decode(y)));
  }
  EXPECT_GT(nans, 50);
  EXPECT_THROW(inputs_in("0.2:0.8", "powf.integer_y"), UsageError);
}

TEST(Inputs, EachWholeExponentOfARangeGetsItsShare) {
  Settings settings = test::every_input_in("2:2");
  settings.range_y = "-10:10";
  const Inputs inputs = test::plan_of("powf.integer_y", settings).inputs;
  ASSERT_EQ(inputs.count, 22U);  // with both zeros
  EXPECT_EQ(f32.decode(inputs.at(0).y), -10);
  EXPECT_EQ(f32.decode(inputs.at(21).y), 10);
  EXPECT_TRUE(inputs.spans(inputs.at(21)));
  EXPECT_FALSE(inputs.spans({inputs.at(0).x, f32.encode(11)}));
}

TEST(Edges, StayInTheRange) {
  Settings settings;
  settings.range = "1:2";
  const Inputs inputs = test::plan_of("sin", settings).inputs;
  std::set<double> seen;
  for (const Input& edge : edge_cases(inputs)) seen.insert(gpu::bit_cast<double>(edge.x));
  EXPECT_EQ(*seen.begin(), 1);
  EXPECT_EQ(*seen.rbegin(), 2);
  EXPECT_EQ(seen.count(M_PI_2), 1U);
}

TEST(Range, RefusalsNameTheCause) {
  EXPECT_EQ(refusal("2:1"), "'2:1' is reversed: the lower end comes first");
  EXPECT_EQ(refusal("0:-0"), "'0:-0' is reversed: the lower end comes first");
  EXPECT_EQ(refusal("1.00000001:1.00000002"), "'1.00000001:1.00000002' is empty: no float lies in it");
  EXPECT_EQ(refusal("1e39:1e40"), "'1e39:1e40' is empty: no float lies in it");
  EXPECT_EQ(refusal("1"), "'1' is not of the form LO:HI");
  EXPECT_EQ(refusal("nan:1"), "'nan' is not a number");
  EXPECT_EQ(refusal("0,5:1"), "'0,5' is not a number");
}

TEST(Sample, TakesOneInputFromEachStratum) {
  for (const auto& [name, binades] : {std::pair("expf", 512U), {"exp", 4096U}}) {
    const Inputs sample = test::plan_of(name, test::sample_of(binades)).inputs;
    std::set<std::uint32_t> seen;
    for (std::uint32_t i = 0; i < sample.count; ++i) seen.insert(sample.format.binade_of(sample.at(i).x));
    EXPECT_EQ(seen.size(), binades);
  }
}

TEST(Sample, NeverRepeatsOrLeavesTheRange) {
  for (const Element type : {Element::f32, Element::f64}) {
    const Inputs sample{format_of(type), Arguments::x, {{1000, 2000}}, Inputs::Way::strata, 1000, 7};
    std::set<Bits> seen;
    for (std::uint32_t i = 0; i < sample.count; ++i) {
      EXPECT_TRUE(sample.spans(sample.at(i)));
      seen.insert(sample.at(i).x);
    }
    EXPECT_EQ(seen.size(), 1000U);
  }
  const Inputs nearly_all = test::plan_of("expf", test::sample_of(0xffffffff)).inputs;
  EXPECT_GE(f32.ordinal_of(nearly_all.at(0xfffffffe).x), 0xfffffffeU);
}

TEST(Names, AFunctionAnswersToItsUsualSpellings) {
  const auto names = [](const char* typed, const std::vector<Element>& types = {}) {
    std::string text;
    for (const auto* function : functions_named(typed, types)) text += function->name() + " ";
    return text;
  };
  EXPECT_EQ(usual_functions().size(), 26U);
  EXPECT_EQ(names(" EXP "), "expf ");
  EXPECT_EQ(names("erf"), "erff ");
  EXPECT_EQ(names("normcdf"), "normcdff ");
  EXPECT_EQ(names("sincosf"), "sincosf.sin sincosf.cos ");
  EXPECT_EQ(names("sincos.cos"), "sincosf.cos ");
  EXPECT_EQ(names("pow"), "powf ");
  EXPECT_EQ(names("LogBF16"), "logbf16 ");
  EXPECT_EQ(names("expf", {Element::f64, Element::f16}), "expf16 exp ");
  EXPECT_EQ(names("1/X") + names("x/y"), "rcpf divf ");
  EXPECT_EQ(names("__SINCOSF"), "__sincosf.sin __sincosf.cos ");
  EXPECT_EQ(names("__dsqrt_rn"), "__dsqrt_rn ");
  EXPECT_THROW(names("ex"), UsageError);
  EXPECT_THROW(names("__expf", {Element::f64}), UsageError);
}

TEST(Plan, RefusesAFormatThatTheJudgeLacksByName) {
  const auto reference = reference_named("exp");
  EXPECT_EQ(plan_for(*reference, {Element::bf16}, {}).inputs.count, 65536U);
  EXPECT_THAT([&] { plan_for(*reference, {Element::tf32}, {}); },
              ::testing::ThrowsMessage<UsageError>("functions of tf32 cannot be tested"));
  EXPECT_THROW(type_named("tf32"), UsageError);
}

}  // namespace
}  // namespace assay::accuracy

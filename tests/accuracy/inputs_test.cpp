#include <gtest/gtest.h>

#include <set>

#include "accuracy/assessing.hpp"
#include "result/exit_code.hpp"

namespace assay::accuracy {
namespace {

using test::inputs_in;

std::string refusal(const std::string& range) {
  try {
    return "accepted as " + InputRange::parse(range).text();
  } catch (const UsageError& error) {
    return error.what();
  }
}

TEST(Range, IncludesBothEnds) {
  const Inputs inputs = inputs_in("1:2");
  EXPECT_EQ(inputs.count, (1U << 23U) + 1);
  EXPECT_EQ(gpu::F32::decode(inputs.at(0)), 1);
  EXPECT_EQ(gpu::F32::decode(inputs.at(1U << 23U)), 2);
  EXPECT_EQ(inputs_in("-1e-45:1e-45").count, 4U);
  EXPECT_EQ(inputs_in("0:0").count, 1U);
  EXPECT_EQ(inputs_in("-0:0").count, 2U);
  EXPECT_EQ(inputs_in("-inf:inf").count, 0xff000002U);
}

TEST(Range, ReadsNumbersAsPeopleTypeThem) {
  EXPECT_EQ(InputRange::parse(" -0x1.8p1 : +1e1 ").text(), "-3:10");
  EXPECT_EQ(InputRange::parse("0.1:0.1").text(), "0.1:0.1");
  EXPECT_EQ(InputRange::parse("2^-2:1e99").text(), "0.25:3.4028235e+38");
  EXPECT_EQ(InputRange::parse("inf:inf").text(), "inf:inf");
}

TEST(Range, ItsTextReadsBackTheSame) {
  for (const char* typed :
       {"1e-45:1e-45", "-3.4028235e38:-3.4028235e38", "-0:0", "0.1:0.10000001", "-inf:-inf",
        "0x1.5c87fap-84:0x1.5c87fap-84", "0x1.00000ap0:0x1.00000cp0", "3.4028235e38:inf"}) {
    const InputRange range = InputRange::parse(typed);
    EXPECT_EQ(InputRange::parse(range.text()).first, range.first) << typed;
    EXPECT_EQ(InputRange::parse(range.text()).last, range.last) << typed;
  }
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
  const Inputs sample{0, std::uint64_t{1} << 32U, 512, 7};
  std::set<std::uint32_t> seen;
  for (std::uint32_t i = 0; i < sample.count; ++i) seen.insert(binade_of(sample.at(i)));
  EXPECT_EQ(seen.size(), 512U);
}

TEST(Sample, NeverRepeatsOrLeavesTheRange) {
  const Inputs sample{1000, 1001, 1000, 7};
  std::set<std::uint32_t> seen;
  for (std::uint32_t i = 0; i < sample.count; ++i) {
    EXPECT_TRUE(sample.spans(sample.at(i)));
    seen.insert(sample.at(i));
  }
  EXPECT_EQ(seen.size(), 1000U);
  const Inputs nearly_all{0, std::uint64_t{1} << 32U, 0xffffffff, 7};
  EXPECT_GE(ordinal_of(nearly_all.at(0xfffffffe)), 0xfffffffeU);
}

TEST(Names, AFunctionAnswersToItsUsualSpellings) {
  EXPECT_EQ(functions_named("all").size(), 26U);
  EXPECT_EQ(functions_named(" EXP ").at(0)->name, "expf");
  EXPECT_EQ(functions_named("erf").at(0)->name, "erff");
  EXPECT_EQ(functions_named("sincosf").size(), 2U);
  EXPECT_EQ(functions_named("sincos.cos").at(0)->name, "sincosf.cos");
  EXPECT_THROW(functions_named("ex"), UsageError);
}

}  // namespace
}  // namespace assay::accuracy

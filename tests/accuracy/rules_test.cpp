// Each kind of bound, and flush-to-zero.
#include <gmock/gmock.h>

#include <cfloat>

#include "accuracy/assessing.hpp"

namespace assay::accuracy {
namespace {

using test::assessed;
using test::every_input_in;
using ::testing::StartsWith;

Settings at(const std::string& point, const std::string& bounds = "") {
  Settings settings;
  settings.at = point;
  settings.bounds = bounds;
  return settings;
}

test::Spoiler steps_off(int steps) {
  return [steps](double, double, double right) {
    return gpu::bit_cast<float>(gpu::bit_cast<int>(static_cast<float>(right)) + steps);
  };
}

test::Spoiler plus(double amount) {
  return [amount](double, double, double right) { return right + amount; };
}

test::Spoiler always(double result) {
  return [result](double, double, double) { return result; };
}

TEST(Bounds, OneGrowsWithTheInput) {
  EXPECT_EQ(assessed("__expf", at("-10"), steps_off(13)).status, Status::ok);
  EXPECT_THAT(assessed("__expf", at("-10"), steps_off(14)).message,
              StartsWith("a distance of 14 ulp is over the bound of 13"));
  EXPECT_EQ(assessed("__expf", at("0.5"), steps_off(3)).status, Status::wrong);
  EXPECT_EQ(assessed("__expf", at("1"), steps_off(0)).bound.value_or(Bound{}).text, "2 + floor(1.173|x|)");
}

TEST(Bounds, OneIsAbsoluteOnAnInterval) {
  EXPECT_EQ(assessed("__log2f", at("1.001"), plus(0x1.fp-23)).status, Status::ok);
  EXPECT_THAT(assessed("__log2f", at("1.001"), plus(0x1.1p-22)).message,
              StartsWith("an absolute error of 2.533e-07 is over the bound of 2.384e-07"));
  EXPECT_EQ(assessed("__log2f", at("1e30"), steps_off(2)).status, Status::ok);
  EXPECT_EQ(assessed("__log2f", at("1e30"), steps_off(3)).status, Status::wrong);
  EXPECT_EQ(assessed("__sinf", at("3.2"), plus(0.5)).status, Status::ok);
  EXPECT_EQ(assessed("j0", at("8", "cuda"), plus(4e-12)).status, Status::ok);
  EXPECT_EQ(assessed("j0", at("7.9", "cuda"), plus(4e-12)).status, Status::wrong);
}

TEST(Bounds, OneIsRelative) {
  EXPECT_EQ(assessed("__tanhf", at("0x1p-20"), plus(0x1.fp-32)).status, Status::ok);
  EXPECT_THAT(assessed("__tanhf", at("0x1p-20"), plus(0x1.1p-31)).message,
              StartsWith("a relative error of 0.0005188"));
}

TEST(Bounds, TheWorstErrorNeedNotBeTheOneThatBreaksIt) {
  const auto spoil = [](double x, double y, double right) {
    return steps_off(x == static_cast<double>(-2.2640002F) ? 1000 : 7)(x, y, right);
  };
  const Record record = assessed("lgammaf", every_input_in("-2.2640002:-2.2639998", "cuda"), spoil);
  EXPECT_EQ(record.value("max_distance"), 1000);
  EXPECT_THAT(record.message, StartsWith("a distance of 7 ulp is over the bound of 6"));
}

TEST(Bounds, WithNoneOnlyAFarInfinityOrANanIsWrong) {
  EXPECT_EQ(assessed("erfcxf", at("1"), always(1e30)).status, Status::ok);
  EXPECT_EQ(assessed("erfcxf", at("1"), always(NAN)).status, Status::wrong);
  EXPECT_THAT(assessed("erfcxf", at("1"), always(HUGE_VAL)).message,
              ::testing::HasSubstr("over the bound of 16"));
  EXPECT_EQ(assessed("erfcxf", at("-10"), always(FLT_MAX)).status, Status::ok);
}

TEST(Bounds, ADocumentedFailureIsWaived) {
  EXPECT_EQ(assessed("__fdividef", at("inf,0x1p127"), always(NAN)).status, Status::ok);
  EXPECT_EQ(assessed("__fdividef", at("inf,0x1p126"), always(NAN)).status, Status::wrong);
}

TEST(Flushing, AResultIsCountedAndPasses) {
  const auto flush = [](double, double, double right) { return right < FLT_MIN ? 0 : right; };
  const Record record = assessed("__expf", every_input_in("-87.34:-87.33"), flush);
  EXPECT_EQ(record.status, Status::ok);
  EXPECT_GT(record.value("flushed"), 400);
  EXPECT_EQ(record.value("misrounded"), record.value("flushed"));
  EXPECT_EQ(record.value("max_distance"), 0);
  EXPECT_EQ(assessed("expf", every_input_in("-87.34:-87.33"), flush).status, Status::wrong);
  EXPECT_EQ(assessed("__expf", at("-87"), always(0)).status, Status::wrong);
}

TEST(Flushing, AnInputMayStandForZeroButForNothingElse) {
  const Record record = assessed("__logf", every_input_in("-1e-44:1e-44"), always(-HUGE_VAL));
  EXPECT_EQ(record.status, Status::ok);
  EXPECT_EQ(record.value("flushed_inputs"), 14);
  EXPECT_EQ(record.value("inputs"), 16);
  EXPECT_EQ(assessed("__logf", at("1e-44"), always(-87)).status, Status::wrong);
  EXPECT_EQ(assessed("__logf", at("0x1p-126"), always(-HUGE_VAL)).status, Status::wrong);
  EXPECT_EQ(assessed("logf", at("1e-44"), always(-HUGE_VAL)).status, Status::wrong);
}

}  // namespace
}  // namespace assay::accuracy

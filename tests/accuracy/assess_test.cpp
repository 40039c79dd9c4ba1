#include <gtest/gtest.h>

#include <cfloat>
#include <cmath>
#include <utility>

#include "accuracy/assessing.hpp"
#include "accuracy/judge/host_subject.hpp"
#include "accuracy/sweep/edges.hpp"
#include "base/errors.hpp"

namespace assay::accuracy {
namespace {

using test::assessed;
using test::every_input_in;
using test::example_of;
using test::function_named;
using test::sample_of;
using test::wrong_at;

float stepped(float value, int steps) { return gpu::bit_cast<float>(gpu::bit_cast<int>(value) + steps); }

// A built-in reference whose double is off by this fraction.
class Biased final : public Reference {
 public:
  Biased(const std::string& name, double bias)
      : true_(reference_of(*function_named(name).family)), bias_(bias) {}
  Arguments arguments() const override { return true_->arguments(); }
  const Family* family() const override { return true_->family(); }
  Rough rough(double x, double y) const override { return {true_->rough(x, y).value * (1 + bias_)}; }
  Estimate precise(double x, double y) const override {
    Estimate estimate = true_->precise(x, y);
    if (std::isnormal(estimate.value.hi)) estimate.value = estimate.value + estimate.value.hi * bias_;
    return estimate;
  }
  Exact exact(double x, double y) const override { return true_->exact(x, y); }
  GpuJudge judge_on(gpu::Device& device, Element type) const override {
    return true_->judge_on(device, type);
  }

 private:
  std::shared_ptr<const Reference> true_;
  double bias_;
};

template <class Number>
std::unique_ptr<Subject> beside_biased(const std::string& name, double bias, Number (*tested)(Number)) {
  return make_host_subject(std::make_shared<Biased>(name, bias),
                           each_on_host<Number>([tested](Number x, Number) { return tested(x); }));
}

constexpr float e = 0x1.5bf0a8p+1F;  // 0.346 ulp below the true value

TEST(Assess, ACorrectlyRoundedFunctionPassesEveryBound) {
  const Record record = assessed("expf", every_input_in("0.999:1.001", "cr"), wrong_at(1, e));
  EXPECT_EQ(record.status, Status::ok);
  EXPECT_EQ(record.coverage, "exhaustive");
  EXPECT_EQ(record.value("inputs"), 25167);
  EXPECT_EQ(record.value("misrounded"), 0);
  EXPECT_EQ(record.value("max_distance"), 0);
  EXPECT_NEAR(record.value("max_error").value_or(0), 0.4999, 0.0001);
  ASSERT_EQ(record.by_binade.size(), 2U);
  EXPECT_EQ(record.by_binade[0].exponent, -1);
}

TEST(Assess, FindsOneWrongNumber) {
  const Record record = assessed("expf", every_input_in("0.999:1.001"), wrong_at(1, stepped(e, -20)));
  EXPECT_EQ(record.status, Status::wrong);
  EXPECT_EQ(record.message,
            "an error of 20.346233 ulp is over the bound of 3: f(0x1p+0) is 0x1.5bf08p+1, expected "
            "0x1.5bf0a8p+1 (x = 1)");
  EXPECT_EQ(record.value("misrounded"), 1);
  EXPECT_EQ(record.value("max_distance"), 20);
  ASSERT_EQ(record.histogram.size(), 2U);
  EXPECT_EQ(std::tie(record.histogram[1].from, record.histogram[1].to, record.histogram[1].count),
            std::tuple(16U, 31U, 1U));
}

TEST(Assess, FindsOneNanWhateverTheBound) {
  const Record record = assessed("expf", every_input_in("0.999:1.001", "1e30"), wrong_at(1, NAN));
  EXPECT_EQ(record.status, Status::wrong);
  EXPECT_EQ(record.value("wrong_nan"), 1);
  EXPECT_EQ(record.value("misrounded"), 1);
  EXPECT_EQ(record.value("max_distance"), 0);
  EXPECT_EQ(example_of(record, "wrong_nan").got, "nan");
}

TEST(Assess, FindsOneInfinityThoughItHasNoError) {
  const Record record = assessed("expf", every_input_in("0.999:1.001"), wrong_at(1, INFINITY));
  EXPECT_EQ(record.status, Status::wrong);
  EXPECT_EQ(record.value("wrong_inf"), 1);
  EXPECT_LE(record.value("max_error"), 0.5);
  EXPECT_EQ(example_of(record, "wrong_inf").input[0], "0x1p+0");
}

TEST(Assess, AnOverflowThatIsOneStepLateIsWithinTheBound) {
  const Record record = assessed("exp2f", every_input_in("127.99:128.01"), wrong_at(128, FLT_MAX));
  EXPECT_EQ(record.status, Status::ok);
  EXPECT_EQ(record.value("wrong_inf"), 1);
}

TEST(Assess, CountsAFlushedResult) {
  const Record record = assessed("exp2f", every_input_in("-127.01:-126.99"), wrong_at(-127, 0));
  EXPECT_EQ(record.status, Status::wrong);
  EXPECT_EQ(record.value("flushed"), 1);
  EXPECT_EQ(example_of(record, "flushed").expected, "0x1p-127");
}

TEST(Assess, EachBoundLimitsItsOwnMeasure) {
  const auto status = [](int steps, const char* bounds) {
    return assessed("expf", every_input_in("1:1", bounds), wrong_at(1, stepped(e, steps))).status;
  };
  EXPECT_EQ(status(3, "opencl"), Status::ok);
  EXPECT_EQ(status(-3, "opencl"), Status::wrong);
  EXPECT_EQ(status(-2, "cuda"), Status::ok);
  EXPECT_EQ(status(3, "cuda"), Status::wrong);
  EXPECT_EQ(status(1, "CR"), Status::wrong);
  EXPECT_EQ(status(1, "0.66"), Status::ok);
  EXPECT_EQ(status(1, "0.65"), Status::wrong);
  EXPECT_THROW(status(0, "-1"), UsageError);
}

TEST(Assess, SpecialCasesHaveNoTolerance) {
  const auto record = [](const char* name, float input, float result, const char* range) {
    return assessed(name, every_input_in(range), wrong_at(input, result));
  };
  const Record zero_sign = record("sinf", -0.0F, 0.0F, "-1e-43:1e-43");
  EXPECT_EQ(zero_sign.message,
            "a special case that the C standard fixes: f(-0x0p+0) is 0x0p+0, expected -0x0p+0 (x = -0)");
  EXPECT_EQ(zero_sign.value("wrong_zero_sign"), 1);
  EXPECT_EQ(record("cosf", 0, stepped(1, -1), "0:0").status, Status::wrong);
  EXPECT_EQ(record("logf", 1, 0x1p-149F, "1:1").status, Status::wrong);
  EXPECT_EQ(record("atanhf", -1, -FLT_MAX, "-1:-1").status, Status::wrong);
  EXPECT_EQ(record("tanhf", INFINITY, stepped(1, -1), "inf:inf").status, Status::wrong);
  EXPECT_EQ(record("sinf", -0.0F, 0.0F, "0:1e-43").status, Status::ok);
  EXPECT_EQ(record("j0f", 0, stepped(1, 1), "0:0").status, Status::ok);  // it is not in the standard
  EXPECT_EQ(record("cbrtf", 1, stepped(1, 1), "1:1").status, Status::ok);
  EXPECT_EQ(record("acosf", 0, stepped(static_cast<float>(M_PI_2), 1), "0:0").status, Status::ok);
}

TEST(Assess, ZerosAndPolesAreFixedWhereverASweepMeetsThem) {
  EXPECT_EQ(assessed("sinpif", every_input_in("4.999:5.001"), wrong_at(5, -0.0)).status, Status::wrong);
  EXPECT_EQ(assessed("lgammaf", every_input_in("-4.001:-3.999"), wrong_at(-4, FLT_MAX)).status,
            Status::wrong);
  Settings underflow;
  underflow.at = "-2000";
  EXPECT_EQ(assessed("exp2f", underflow, wrong_at(-2000, 0x1p-149)).status, Status::ok);
}

TEST(Assess, ASampleStillChecksTheSpecialCases) {
  const Record record = assessed("expf", sample_of(1000), wrong_at(0, 2));
  EXPECT_EQ(record.coverage, "sampled");
  EXPECT_EQ(example_of(record, "special_case").got, "0x1p+1");
  for (const float at_one : {NAN, INFINITY, 3.0F})
    EXPECT_EQ(assessed("expf", sample_of(1000), wrong_at(1, at_one)).status, Status::wrong);
}

TEST(Assess, MpfrSettlesWhatTheReferenceRoundsTheWrongWay) {
  // 2^-150 is a tie, which rounds to 0. This reference is within its band, and rounds up.
  const auto subject = beside_biased<float>("exp2f", 0x1p-50, [](float) { return 0.0F; });
  const Record record = assessed(*subject, "exp2f", every_input_in("-150:-150", "cr"));
  EXPECT_EQ(record.status, Status::ok);
  EXPECT_EQ(record.value("settled_by_mpfr"), 1);
  EXPECT_EQ(record.value("max_error"), 0.5);
}

TEST(Assess, WhatCouldNotBeMeasuredIsAbsent) {
  const Record record = assessed("expf", every_input_in("1:1"), wrong_at(1, NAN));
  EXPECT_EQ(record.metric("max_distance"), nullptr);
  EXPECT_EQ(record.metric("max_error"), nullptr);
}

TEST(Assess, TiesGoToTheGreaterBitPattern) {
  const Record record = assessed("sinf", every_input_in("-1e-44:1e-44"),
                                 [](double x, double, double) { return stepped(static_cast<float>(x), 1); });
  EXPECT_EQ(example_of(record, "max_distance").input[0], "-0x1.cp-147");
}

TEST(Assess, FindsOneWrongHalfAmongAll) {
  const Record half = assessed("logf16", {}, wrong_at(2, 0x1.63cp-1));
  EXPECT_EQ(half.coverage, "exhaustive");
  EXPECT_EQ(half.value("inputs"), 65536);
  EXPECT_EQ(half.value("misrounded"), 1);
  EXPECT_EQ(half.message,
            "an error of 3.4345742 ulp is over the bound of 2: f(0x1p+1) is 0x1.63cp-1, expected 0x1.63p-1 "
            "(x = 2)");
  const Record brain = assessed("logbf16", {}, wrong_at(2, 0x1.68p-1));
  EXPECT_EQ(brain.value("max_distance"), 3);
  EXPECT_EQ(brain.status, Status::ok);
  EXPECT_FALSE(brain.bound);
}

TEST(Assess, FindsOneWrongPairOfHalves) {
  const Record record = assessed("hypotf16", every_input_in("3:4"), [](double x, double y, double right) {
    return x == 3 && y == 4 ? 5.5 : right;
  });
  EXPECT_EQ(record.value("inputs"), 513 * 513);
  EXPECT_EQ(record.value("misrounded"), 1);
  EXPECT_EQ(example_of(record, "max_error").input, (std::vector<std::string>{"0x1.8p+1", "0x1p+2"}));
  EXPECT_EQ(record.value("max_error"), 128);
}

TEST(Assess, ASampleOfDoublesHasTheEdgeCases) {
  const Record record = assessed("sqrt", sample_of(50'000), wrong_at(0x1p-1074, 0));
  EXPECT_EQ(record.value("inputs"), 50'000);
  EXPECT_EQ(record.value("misrounded"), 1);
  EXPECT_EQ(example_of(record, "max_distance").distance, gpu::bit_cast<Bits>(0x1p-537));
  EXPECT_EQ(record.status, Status::wrong);
}

TEST(Assess, EverySampleAndSearchHasTheEdgeCases) {
  Settings search;
  search.effort = 0.001;
  const auto in_range = [](Settings settings) {
    settings.range = "0.3:77.7";
    return settings;
  };
  for (const Settings& settings : {sample_of(10), sample_of(50'000), search}) {
    for (const double edge : {1 - 0x1p-24, 1 - 100 * 0x1p-24, 1 + 0x1p-10, 0x1p-149})
      EXPECT_EQ(assessed("sqrtf", settings, wrong_at(edge, 3)).value("misrounded"), 1) << edge;
    EXPECT_EQ(assessed("sqrt", settings, wrong_at(1 - 0x1p-53, 3)).value("misrounded"), 1);
    EXPECT_EQ(assessed("sqrtf", in_range(settings), wrong_at(77.7F, 3)).status, Status::wrong);
    EXPECT_EQ(assessed("sqrt", in_range(settings), wrong_at(0.3, 3)).status, Status::wrong);
    // The edges stay inside the range.
    EXPECT_EQ(assessed("sqrtf", in_range(settings), wrong_at(0.25, 3)).value("misrounded"), 0);
  }
  const auto at_a_pair = [](double x, double y, double right) { return x == 3 && y == 4 ? 6 : right; };
  EXPECT_EQ(assessed("hypotf16", sample_of(10), at_a_pair).status, Status::wrong);
}

TEST(Assess, SpecialCasesOfTwoArgumentsHaveNoTolerance) {
  const auto message = [](const char* name, double at_x, double at_y) {
    const auto spoil = [=](double x, double y, double right) {
      return x == at_x && y == at_y ? std::nextafter(right, 9) : right;
    };
    return assessed(name, sample_of(100), spoil).message.substr(0, 14);
  };
  EXPECT_EQ(message("pow", 3, 0), "a special case");
  EXPECT_EQ(message("pow", 1, 3), "a special case");
  EXPECT_EQ(message("atan2", HUGE_VAL, 2), "a special case");
  EXPECT_EQ(message("pow", 3, 2), "");
}

TEST(Assess, ListsTheFirstFailures) {
  Settings settings = every_input_in("1:1.5");
  settings.failures = 3;
  const Record record = assessed("expf16", settings,
                                 [](double x, double, double right) { return x > 1.25 ? 2 * right : right; });
  EXPECT_EQ(record.value("over_bound"), 256);
  ASSERT_EQ(record.failures.size(), 3U);
  EXPECT_EQ(record.failures[0].input[0], "0x1.404p+0");
  EXPECT_EQ(record.failures[2].input[0], "0x1.40cp+0");
}

TEST(Assess, ShowsOneInput) {
  Settings settings;
  settings.at = "1";
  const Example example = example_of(assessed("exp", settings, wrong_at(1, 0x1.5bf0a8b14576ap+1)), "at");
  EXPECT_EQ(example.exact, "2.71828182845904523536029");
  EXPECT_EQ(example.expected, "0x1.5bf0a8b145769p+1");
  EXPECT_NEAR(example.error.value_or(0), 0.67447, 1e-5);
}

TEST(Audit, RefusesAReferenceOutsideItsBand) {
  EXPECT_THROW(assessed(*beside_biased<float>("expf", 0x1p-44, expf), "expf", every_input_in("1:1.0001")),
               std::runtime_error);
  EXPECT_THROW(assessed(*beside_biased<double>("exp", 0x1p-70, exp), "exp", sample_of(1000)),
               std::runtime_error);
  EXPECT_NO_THROW(assessed(*beside_biased<double>("exp", 0, exp), "exp", sample_of(1000)));
}

TEST(Audit, RefusesAWorstCaseThatDoesNotRepeat) {
  bool first = true;
  const auto once = [&](double, double, double right) { return std::exchange(first, false) ? 7 : right; };
  EXPECT_THROW(assessed("expf", every_input_in("1:1.0001"), once), std::runtime_error);
}

// Has room to list only one failure, or loses the last input of each piece.
class Cramped : public Subject {
 public:
  Cramped(const test::Spoiler& spoil, bool loses_one)
      : loses_one_(loses_one), whole_(test::correctly_rounded(function_named("expf"), spoil)) {}
  std::uint64_t piece_size() const override { return 1U << 14U; }
  PieceFindings judge_piece(const Piece& piece) override {
    Piece part = piece;
    part.count -= loses_one_ ? 1 : 0;
    PieceFindings findings = whole_->judge_piece(part);
    if (findings.failures.size() > 1) findings.failures.erase(findings.failures.begin());
    return findings;
  }
  std::vector<Probe> probe(const Inputs& inputs) override { return whole_->probe(inputs); }

 private:
  bool loses_one_;
  std::unique_ptr<Subject> whole_;
};

TEST(Sweep, SmallerPiecesAfterAnOverflowGiveTheSameRecord) {
  const auto spoil = [](double x, double, double right) { return x >= 1 && x < 1.000001 ? 3 : right; };
  Settings settings = every_input_in("0.999:1.001");
  settings.failures = 5;
  Cramped cramped(spoil, false);
  const Record in_pieces = assessed(cramped, "expf", settings);
  EXPECT_EQ(in_pieces.failures.size(), 5U);
  EXPECT_EQ(test::without_times(in_pieces), test::without_times(assessed("expf", settings, spoil)));
}

TEST(Sweep, NoticesALostInput) {
  Cramped cramped(wrong_at(1, 3), true);
  EXPECT_THROW(assessed(cramped, "expf", every_input_in("0.999:1.001")), std::runtime_error);
}

TEST(Digest, ChangesWithOneResultButNotWithANansSign) {
  const auto digest = [](const char* name, double input, double result) {
    const char* range = name == std::string("acos") ? "0.9999999999999:1.0000000000001" : "0.9999:1.0001";
    return assessed(name, every_input_in(range), wrong_at(input, result)).digest;
  };
  EXPECT_NE(digest("acosf", 1, 0), digest("acosf", 1, 0x1p-149F));
  EXPECT_NE(digest("acos", 1, 0), digest("acos", 1, -0.0));
  EXPECT_EQ(digest("acos", 1 + 0x1p-52, std::nan("")), digest("acos", 1 + 0x1p-52, -std::nan("5")));
}

// Stored results are compared by their digests. This one is from release 0.1.0, whose samples of floats had
// the same strata and no edge cases.
TEST(Digest, IsThatOfEarlierReleases) {
  Settings settings = sample_of(1000);
  settings.range = "-3:3";
  const Function& sine = test::function_named("sinf");
  const auto subject = test::correctly_rounded(sine, wrong_at(9, 9));
  const auto reference = reference_of(*sine.family);
  const Plan plan = test::plan_of("sinf", settings);
  std::vector<Input> edges = edge_cases(plan.inputs);
  add_ends_of_range(plan.inputs, edges);
  Sweeper of_edges(*subject, *reference, plan, [](std::uint64_t) {});
  of_edges.sweep(InputList(plan.inputs, edges).inputs(), 0, edges.size());

  const Record record = assessed(*subject, "sinf", settings);
  EXPECT_EQ(std::stoull(record.digest, nullptr, 16) - of_edges.findings().digest, 0x836a030b370cdfbaU);
  // The count tells a comparison that the inputs are not the same.
  EXPECT_EQ(record.value("inputs"), 1000 + edges.size());
}

}  // namespace
}  // namespace assay::accuracy

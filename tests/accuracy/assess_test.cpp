#include <gtest/gtest.h>

#include <atomic>
#include <cfloat>
#include <cmath>

#include "accuracy/assessing.hpp"
#include "accuracy/host_subject.hpp"
#include "result/exit_code.hpp"

namespace assay::accuracy {
namespace {

using test::assessed;
using test::example_of;
using test::function_named;
using test::inputs_in;

float stepped(float value, int steps) { return gpu::bit_cast<float>(gpu::bit_cast<int>(value) + steps); }

// Correctly rounded but at one input.
std::unique_ptr<Subject> wrong_at(const std::string& name, float input, float result) {
  const auto reference = function_named(name).reference;
  return make_host_subject(
      [=](float x) {
        return gpu::bit_cast<int>(x) == gpu::bit_cast<int>(input) ? result : static_cast<float>(reference(x));
      },
      reference);
}

constexpr float e = 0x1.5bf0a8p+1F;  // 0.346 ulp below the true value

TEST(Assess, ACorrectlyRoundedFunctionPassesEveryBound) {
  const Record record = assessed(*wrong_at("expf", 1, e), "expf", inputs_in("0.999:1.001"), "cr");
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
  const Record record = assessed(*wrong_at("expf", 1, stepped(e, -20)), "expf", inputs_in("0.999:1.001"));
  EXPECT_EQ(record.status, Status::wrong);
  EXPECT_EQ(
      record.message,
      "an error of 20.346233 ulp is over the bound of 3: f(0x1p+0) is 0x1.5bf08p+1, expected 0x1.5bf0a8p+1");
  EXPECT_EQ(record.value("misrounded"), 1);
  EXPECT_EQ(record.value("max_distance"), 20);
  ASSERT_EQ(record.histogram.size(), 2U);
  EXPECT_EQ(std::tie(record.histogram[1].from, record.histogram[1].to, record.histogram[1].count),
            std::tuple(16U, 31U, 1U));
}

TEST(Assess, FindsOneNanWhateverTheBound) {
  const Record record = assessed(*wrong_at("expf", 1, NAN), "expf", inputs_in("0.999:1.001"), "1e30");
  EXPECT_EQ(record.status, Status::wrong);
  EXPECT_EQ(record.value("wrong_nan"), 1);
  EXPECT_EQ(record.value("misrounded"), 1);
  EXPECT_EQ(record.value("max_distance"), 0);
  EXPECT_EQ(example_of(record, "wrong_nan").got, "nan");
}

TEST(Assess, FindsOneInfinityThoughItHasNoError) {
  const Record record = assessed(*wrong_at("expf", 1, INFINITY), "expf", inputs_in("0.999:1.001"));
  EXPECT_EQ(record.status, Status::wrong);
  EXPECT_EQ(record.value("wrong_inf"), 1);
  EXPECT_LE(record.value("max_error"), 0.5);
  EXPECT_EQ(example_of(record, "wrong_inf").input[0], "0x1p+0");
}

TEST(Assess, AnOverflowThatIsOneStepLateIsWithinTheBound) {
  const Record record = assessed(*wrong_at("exp2f", 128, FLT_MAX), "exp2f", inputs_in("127.99:128.01"));
  EXPECT_EQ(record.status, Status::ok);
  EXPECT_EQ(record.value("wrong_inf"), 1);
}

TEST(Assess, CountsAFlushedResult) {
  const Record record = assessed(*wrong_at("exp2f", -127, 0), "exp2f", inputs_in("-127.01:-126.99"));
  EXPECT_EQ(record.status, Status::wrong);
  EXPECT_EQ(record.value("flushed"), 1);
  EXPECT_EQ(example_of(record, "flushed").expected, "0x1p-127");
}

TEST(Assess, EachBoundLimitsItsOwnMeasure) {
  const auto status = [](int steps, const char* bounds) {
    return assessed(*wrong_at("expf", 1, stepped(e, steps)), "expf", inputs_in("1:1"), bounds).status;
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
    return assessed(*wrong_at(name, input, result), name, inputs_in(range));
  };
  const Record zero_sign = record("sinf", -0.0F, 0.0F, "-1e-43:1e-43");
  EXPECT_EQ(zero_sign.message,
            "a special case that the C standard fixes: f(-0x0p+0) is 0x0p+0, expected -0x0p+0");
  EXPECT_EQ(zero_sign.value("wrong_zero_sign"), 1);
  EXPECT_EQ(record("cosf", 0, stepped(1, -1), "0:0").status, Status::wrong);
  EXPECT_EQ(record("logf", 1, 0x1p-149F, "1:1").status, Status::wrong);
  EXPECT_EQ(record("atanhf", -1, -FLT_MAX, "-1:-1").status, Status::wrong);
  EXPECT_EQ(record("tanhf", INFINITY, stepped(1, -1), "inf:inf").status, Status::wrong);
  EXPECT_EQ(record("sinf", -0.0F, 0.0F, "0:1e-43").status, Status::ok);
  EXPECT_EQ(record("cbrtf", 1, stepped(1, 1), "1:1").status, Status::ok);
  EXPECT_EQ(record("acosf", 0, stepped(static_cast<float>(M_PI_2), 1), "0:0").status, Status::ok);
}

TEST(Assess, ASampleStillChecksTheSpecialCases) {
  const Record record = assessed(*wrong_at("expf", 0, 2), "expf", {0, std::uint64_t{1} << 32U, 1000, 1});
  EXPECT_EQ(record.coverage, "sampled");
  EXPECT_EQ(example_of(record, "special_case").got, "0x1p+1");
  for (const float at_one : {NAN, INFINITY, 3.0F})
    EXPECT_EQ(assessed(*wrong_at("expf", 1, at_one), "expf", {0, std::uint64_t{1} << 32U, 1000, 1}).status,
              Status::wrong);
}

TEST(Assess, MpfrSettlesWhatTheReferenceRoundsTheWrongWay) {
  // 2^-150 is a tie, which rounds to 0. This reference is within its band, and rounds up.
  const auto subject =
      make_host_subject([](float) { return 0.0F; }, [](double x) { return std::exp2(x) * (1 + 0x1p-50); });
  const Record record = assessed(*subject, "exp2f", inputs_in("-150:-150"), "cr");
  EXPECT_EQ(record.status, Status::ok);
  EXPECT_EQ(record.value("settled_by_mpfr"), 1);
  EXPECT_EQ(record.value("max_error"), 0.5);
}

TEST(Assess, WhatCouldNotBeMeasuredIsAbsent) {
  const Record record = assessed(*wrong_at("expf", 1, NAN), "expf", inputs_in("1:1"));
  EXPECT_EQ(record.metric("max_distance"), nullptr);
  EXPECT_EQ(record.metric("max_error"), nullptr);
}

TEST(Assess, TiesGoToTheGreaterBitPattern) {
  const auto subject =
      make_host_subject([](float x) { return stepped(x, 1); }, function_named("sinf").reference);
  EXPECT_EQ(example_of(assessed(*subject, "sinf", inputs_in("-1e-44:1e-44")), "max_distance").input[0],
            "-0x1.cp-147");
}

TEST(Audit, RefusesAReferenceOutsideItsBand) {
  const auto subject = make_host_subject(expf, [](double x) { return std::exp(x) * (1 + 0x1p-44); });
  EXPECT_THROW(assessed(*subject, "expf", inputs_in("1:1.0001")), std::runtime_error);
}

TEST(Audit, RefusesAWorstCaseThatDoesNotRepeat) {
  std::atomic<bool> first{true};
  const auto subject = make_host_subject([&](float x) { return first.exchange(false) ? 7 : std::exp(x); },
                                         function_named("expf").reference);
  EXPECT_THROW(assessed(*subject, "expf", inputs_in("1:1.0001")), std::runtime_error);
}

// Overflows on any piece of more than 1,000 inputs, or loses the last input of each.
class Cramped : public Subject {
 public:
  explicit Cramped(bool loses_one) : loses_one_(loses_one) {}
  std::uint64_t piece_size() const override { return 20'000; }
  std::optional<Findings> sweep(const Inputs& inputs, std::uint64_t first, std::uint64_t count) override {
    return count > 1000 ? std::nullopt : whole_->sweep(inputs, first, count - (loses_one_ ? 1 : 0));
  }
  std::vector<Probe> probe(const std::vector<std::uint32_t>& inputs) override {
    return whole_->probe(inputs);
  }

 private:
  bool loses_one_;
  std::unique_ptr<Subject> whole_ = wrong_at("expf", 1, 3);
};

TEST(Sweep, SmallerPiecesAfterAnOverflowGiveTheSameRecord) {
  Cramped cramped(false);
  Record in_pieces = assessed(cramped, "expf", inputs_in("0.999:1.001"));
  Record whole = assessed(*wrong_at("expf", 1, 3), "expf", inputs_in("0.999:1.001"));
  in_pieces.metrics.pop_back();  // the time
  whole.metrics.pop_back();
  EXPECT_EQ(to_json(in_pieces), to_json(whole));
}

TEST(Sweep, NoticesALostInput) {
  Cramped cramped(true);
  EXPECT_THROW(assessed(cramped, "expf", inputs_in("0.999:1.001")), std::runtime_error);
}

TEST(Digest, ChangesWithOneResultButNotWithANansBits) {
  const auto digest = [](float input, float result) {
    return assessed(*wrong_at("acosf", input, result), "acosf", inputs_in("0.9999:1.0001")).digest;
  };
  EXPECT_NE(digest(1, 0), digest(1, 0x1p-149F));
  EXPECT_EQ(digest(stepped(1, 1), NAN), digest(stepped(1, 1), -stepped(NAN, 5)));
}

}  // namespace
}  // namespace assay::accuracy

// Users' functions and LLVM's libm on a real GPU, through the real program.
#include "support/gpu_test.hpp"

#include "foreign_code/reported_faults.hpp"

namespace assay::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

class OwnFunctionsOnGpu : public GpuTest {};

TEST_F(OwnFunctionsOnGpu, FindTheFaultsOfGelu) {
  const Ran ran = math("assay", gelu_report);
  expect_faults_of_gelu(ran);
  EXPECT_EQ(ran.metric(0, "inputs"), 0x1p32);
}

TEST_F(OwnFunctionsOnGpu, FindTheOverflowInTanh) { expect_overflow_in_tanh(math("assay", tanh_report)); }

TEST_F(OwnFunctionsOnGpu, FindTheFloatConstantInADoubleExp) {
  expect_lost_digits_in_exp(math("assay", with(exp_report, {"--effort", "0.01"})));
}

TEST_F(OwnFunctionsOnGpu, RoundOnceToEveryTypeAndTakeTwoArguments) {
  // A count that fills no whole block.
  const Ran ran = math("assay", {"--expr", "double(x)*y", "--against", "x*y", "--type", "all", "--bounds",
                                 "cr", "--samples", "100003"});
  EXPECT_THAT(ran.all("status"), ElementsAre("ok", "ok", "ok", "ok")) << ran.out << ran.err;
}

TEST_F(OwnFunctionsOnGpu, TradeAccuracyForSpeedUnderFastMath) {
  if (gpu::survey().devices.front().backend != "cuda") GTEST_SKIP() << "the flag is NVRTC's";
  const Ran ran = math(
      "assay", {"--expr", "logf(x)", "--expr", "logf(x)", "--flags", "--use_fast_math", "--against", "log"});
  ASSERT_THAT(ran.all("status"), ElementsAre("ok", "wrong")) << ran.err;
  EXPECT_EQ(ran.record(0).at("digest"),
            math("assay", {"logf", "--provider", "cuda-math"}).record(0).at("digest"));
  EXPECT_GT(ran.metric(1, "flushed_inputs"), 0);
  EXPECT_GT(ran.metric(1, "throughput"), ran.metric(0, "throughput"));
}

TEST_F(OwnFunctionsOnGpu, ThatCrashBecomeRecords) {
  const Ran ran = math("assay", {"--expr", "x == 3 ? *(volatile float*)8 : x", "--expr", "x", "--against",
                                 "x", "--range=2:4"});
  EXPECT_THAT(ran.all("status"), ElementsAre("crashed", "ok")) << ran.err;
}

class LlvmLibmOnGpu : public GpuTest {};

TEST_F(LlvmLibmOnGpu, IsWithinItsPublishedDistances) {
  const Ran ran = math("assay", {"expf,sincosf,hypotf", "--provider", "llvm-libm", "--samples", "1e8"});
  if (ran.exit_code == 3) GTEST_SKIP() << ran.err;
  ASSERT_THAT(ran.all("name"), ElementsAre("expf", "sincosf.sin", "sincosf.cos", "hypotf"));
  EXPECT_THAT(ran.all("status"), Each("ok"));
  const double published[] = {0, 1, 1, 0};
  for (std::size_t i = 0; i < 4; ++i) EXPECT_LE(ran.metric(i, "max_distance"), published[i]);
}

}  // namespace
}  // namespace assay::test

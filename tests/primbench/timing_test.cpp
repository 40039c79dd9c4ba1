// Batches, stopping, temperature, the flush and the hold. Time on the fake GPU is virtual, so it is exact.
#include <cmath>

#include "primbench/program_test.hpp"
#include "record/result_file.hpp"

namespace assay::test {
namespace {

class PrimbenchTiming : public ScenarioTest {
 protected:
  double counter(const char* name) const { return results("counters.json").at(name); }
  double calls(const char* key) const { return row().at("calls").at(key); }
  double host_seconds() const { return row().at("elapsed_secs").at("host"); }
  double microseconds() const { return 1e6 / row().at("items_per_second").get<double>(); }
  Words warnings(std::size_t position = 0) const { return row(position).at("warnings"); }
};

TEST_F(PrimbenchTiming, CallsDoubleUntilABatchIsLongEnough) {
  expect_success({"kernel", "--us", "300"});
  EXPECT_EQ(calls("kernel_calls_per_batch"), 64);
  EXPECT_NEAR(calls("ms_per_batch"), 19.2, 1e-3);
  EXPECT_EQ(calls("kernel_calls"), 64 * calls("batches"));
  // The warm-up, the call that finds the pacing, one that looks for pinned lines, the smaller batches, and
  // the rest.
  EXPECT_EQ(counter("launches"), 1 + 1 + 1 + 63 + calls("kernel_calls"));
  EXPECT_NEAR(row()["elapsed_secs"]["gpu"].get<double>(), (63 + calls("kernel_calls")) * 300e-6, 1e-4);

  expect_success({"kernel", "--us", "300", "--min-gpu-ms-per-batch", "0.2"});
  EXPECT_EQ(calls("kernel_calls_per_batch"), 1);
}

TEST_F(PrimbenchTiming, ColdIsStillColdWhenAKernelPinsItsInputUnseen) {
  expect_success({"kernel", "--pins"});
  EXPECT_NEAR(microseconds(), 1000, 1);
}

TEST_F(PrimbenchTiming, WorkLeftOnAnotherGpuIsUndecided) {
  const Outcome& outcome = run({"kernel", "--strays"});
  EXPECT_EQ(outcome.exit_code, 5);
  EXPECT_THAT(outcome.err, HasSubstr("may be too low in 1 of 1 rows"));
  EXPECT_EQ(row()["undecided"], true);
}

TEST_F(PrimbenchTiming, AQuietKernelStopsAtMinSecs) {
  for (const double seconds : {0.5, 2.0}) {
    expect_success({"kernel", "--min-secs", std::to_string(seconds), "--max-gpu-temp", "90"});
    EXPECT_NEAR(host_seconds(), seconds + 0.02, 0.02);
    EXPECT_EQ(row()["noise_timeout"], false);
    EXPECT_THAT(warnings(), IsEmpty());
  }
}

TEST_F(PrimbenchTiming, WorkOnTheHostIsTimedIfTheCallIsSaidToWait) {
  expect_success({"sync-kernel", "--host", "--us", "300"});
  EXPECT_NEAR(microseconds(), 300, 1);
}

TEST_F(PrimbenchTiming, AnotherProcessDisturbsTheMeanOfShortCalls) {
  expect_success({"kernel", "--us", "100"});
  EXPECT_EQ(row()["disturbed"], false);
  expect_success({"kernel", "--us", "100", "--neighbour", "--noise-timeout-secs", "2"});
  EXPECT_EQ(row()["disturbed"], true);
}

TEST_F(PrimbenchTiming, TheWindowMustBeFull) {
  expect_success({"kernel", "--min-secs", "0.001", "--batch-window-size", "7"});
  EXPECT_EQ(calls("batches"), 7);
}

TEST_F(PrimbenchTiming, NoiseAndRateComeFromTheLastWindow) {
  expect_success({"kernel", "--jitter", "0.1", "--batch-window-size", "3", "--noise-tolerance-percent", "50",
                  "--output-batches"});
  const Parsed batches = row()["batches"];
  ASSERT_GT(batches.size(), 3U);
  std::vector<double> last_three;
  for (auto at = batches.end() - 3; at != batches.end(); ++at) last_three.push_back(at->at("batch_ms"));
  const double mean = (last_three[0] + last_three[1] + last_three[2]) / 3;
  double squares = 0;
  for (const double time : last_three) squares += (time - mean) * (time - mean);
  EXPECT_NEAR(row()["noise_percent"].get<double>(), 100 * std::sqrt(squares / 2) / mean, 1e-9);
  EXPECT_NEAR(calls("ms_per_batch"), mean, 1e-9);
  EXPECT_NEAR(microseconds(), 1e3 * mean / calls("kernel_calls_per_batch"), 1e-6);
  EXPECT_EQ(row()["noise_timeout"], false);
}

TEST_F(PrimbenchTiming, ANoisyKernelIsFlaggedAtTheTimeoutAndExitsWithZero) {
  expect_success({"kernel", "--jitter", "0.5", "--noise-timeout-secs", "3", "--max-gpu-temp", "90",
                  "--csv-out", "out.csv"});
  EXPECT_EQ(row()["noise_timeout"], true);
  EXPECT_GT(row()["noise_percent"], 1);
  EXPECT_NEAR(host_seconds(), 3.02, 0.03);
  EXPECT_THAT(last.err, HasSubstr("warning: copy 'type: a': noisy"));
  EXPECT_THAT(last.out, ::testing::ContainsRegex("![0-9.]+%"));
  EXPECT_THAT(sandbox.read("out.csv"), ::testing::ContainsRegex(",1,[0-9.]+\n"));
}

TEST_F(PrimbenchTiming, ASlowCallFillsItsWindowAndIsNoisyOnlyIfItVaries) {
  expect_success({"kernel", "--us", "1.5e6", "--max-gpu-temp", "90"});
  EXPECT_EQ(row()["noise_timeout"], false);
  EXPECT_EQ(calls("batches"), 10);
  EXPECT_THAT(warnings(), IsEmpty());

  expect_success({"kernel", "--us", "1.5e6", "--max-gpu-temp", "90", "--jitter", "0.2"});
  EXPECT_EQ(row()["noise_timeout"], true);
  EXPECT_EQ(calls("batches"), 10);
  const Record record = read_result_file(sandbox.path("results.json")).records.at(0);
  EXPECT_THAT(record.warning_codes, ElementsAre("noisy"));
}

TEST_F(PrimbenchTiming, TheTimeoutEndsTheDoublingToo) {
  expect_success({"kernel", "--hot", "--min-gpu-ms-per-batch", "1e9", "--noise-timeout-secs", "2"});
  EXPECT_EQ(calls("kernel_calls_per_batch"), 1024);
  EXPECT_NEAR(microseconds(), 1000, 0.01);
}

TEST_F(PrimbenchTiming, FlushesAndResetsDoNotUseUpTheTimeout) {
  for (const Words& costly :
       {Words{"kernel", "--us", "0.5", "--noise-timeout-secs", "2"},
        Words{"kernel", "--us", "0.5", "--noise-timeout-secs", "2", "--reset-secs", "0.005"}}) {
    expect_success(costly);
    EXPECT_EQ(row()["noise_timeout"], false);
    EXPECT_LT(calls("ms_per_batch"), 10);
    EXPECT_NEAR(microseconds(), 0.5, 0.01);
    EXPECT_THAT(warnings(), ElementsAre(HasSubstr("batches are shorter than --min-gpu-ms-per-batch")));
  }
}

TEST_F(PrimbenchTiming, EveryTimedCallIsFlushedUnlessHot) {
  expect_success({"kernel"});
  EXPECT_EQ(counter("flushes"), counter("launches") - 1);
  EXPECT_EQ(counter("cache_bytes"), 0);
  expect_success({"kernel", "--hot"});
  EXPECT_EQ(counter("flushes"), 0);
}

TEST_F(PrimbenchTiming, SyncLeavesTheStreamUnheld) {
  expect_success({"kernel"});
  EXPECT_GE(counter("holds"), calls("batches"));
  for (const Words& sync : {Words{"sync-kernel", "--waits"}, Words{"kernel", "--waits", "--sync"}}) {
    expect_success(sync);
    EXPECT_EQ(counter("holds"), 0);
    EXPECT_EQ(results()["context"]["flags"]["sync"], true);
    EXPECT_NEAR(microseconds(), 1000, 0.01);
    EXPECT_THAT(warnings(), IsEmpty());
  }
}

TEST_F(PrimbenchTiming, ACallThatSynchronizesUnannouncedIsTimedWithAWarning) {
  expect_success({"kernel", "--waits"});
  EXPECT_NEAR(microseconds(), 1000, 0.01);
  EXPECT_EQ(calls("kernel_calls_per_batch"), 16);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("the call synchronizes")));
}

TEST_F(PrimbenchTiming, EventsStandInForTheTrace) {
  expect_success({"kernel", "--types", "a", "b"}, "no_trace");
  EXPECT_EQ(row()["timer"], "events");
  EXPECT_THAT(warnings(1), ElementsAre(HasSubstr("timed with events")));
  EXPECT_EQ(std::count(last.err.begin(), last.err.end(), '\n'), 1) << last.err;

  expect_success({"kernel", "--timer", "events"});
  EXPECT_EQ(row()["timer"], "events");
  EXPECT_EQ(run({"kernel", "--timer", "trace"}, "no_trace").exit_code, 1);
  EXPECT_THAT(last.err, HasSubstr("the trace timer is unavailable"));
}

TEST_F(PrimbenchTiming, ARateAboveThePeakGetsAWarning) {
  expect_success({"steps", "--steps", "items", "huge-reads", "run"});
  EXPECT_THAT(warnings(1), ElementsAre(HasSubstr("above the hardware's peak")));
}

TEST_F(PrimbenchTiming, TheGpuIsWarmedFirstAndCooledBetweenBatches) {
  // Unchecked, two seconds of work would add twenty degrees.
  expect_success({"kernel", "--min-gpu-temp", "55", "--max-gpu-temp", "57", "--min-secs", "2"});
  EXPECT_EQ(row()["gpu_temp_celsius"]["start"], 55);
  EXPECT_NEAR(row()["gpu_temp_celsius"]["end"].get<double>(), 57, 1);
  EXPECT_GT(host_seconds(), 3);
  EXPECT_NEAR(row()["elapsed_secs"]["gpu"].get<double>(), 1.85, 0.1);  // flushes and looks take the rest
}

TEST_F(PrimbenchTiming, AGpuThatStaysColdGetsOneWarning) {
  expect_success({"kernel", "--types", "a", "b", "--loaded-celsius", "45", "--max-warming-secs", "20"});
  EXPECT_THAT(warnings(0), ElementsAre(HasSubstr("did not warm to 50 C in 20 s")));
  EXPECT_THAT(warnings(1), IsEmpty());
  EXPECT_EQ(row()["noise_timeout"], false);
  EXPECT_NEAR(counter("seconds"), 22, 0.5);
}

TEST_F(PrimbenchTiming, AGpuThatStaysHotGetsOneWarning) {
  expect_success({"kernel", "--types", "a", "b", "--idle-celsius", "65", "--max-cooling-secs", "15"});
  EXPECT_THAT(warnings(0), ElementsAre(HasSubstr("did not cool to 60 C in 15 s")));
  EXPECT_THAT(warnings(1), IsEmpty());
  EXPECT_NEAR(counter("seconds"), 17, 0.5);
}

TEST_F(PrimbenchTiming, WithoutSensorsThereIsNoTemperature) {
  expect_success({"kernel"}, "no_sensors");
  EXPECT_FALSE(row().contains("gpu_temp_celsius"));
  EXPECT_FALSE(results()["context"]["general"].contains("monitoring"));
  EXPECT_NEAR(microseconds(), 1000, 0.01);
}

}  // namespace
}  // namespace assay::test

// What each timer reads, and how the stream is held.
#include "fake/fake_test.hpp"

namespace assay::test {
namespace {

class BothTimers : public FakeTest, public ::testing::WithParamInterface<Timer> {
 protected:
  BothTimers() { options.timer = GetParam(); }
  static double overhead() { return GetParam() == Timer::events ? fake::event_pair_microseconds : 0; }
};

INSTANTIATE_TEST_SUITE_P(Timing, BothTimers, ::testing::Values(Timer::trace, Timer::events),
                         [](const auto& timer) { return timer.param == Timer::trace ? "trace" : "events"; });

void launch_on(int stream, double microseconds) { fake::launch({"kernel", microseconds, nullptr, stream}); }

TEST_P(BothTimers, ReadAKernelsLengthWithNothingSubtracted) {
  for (const double length : {1, 10, 100, 20'000}) {
    const Record record = time_kernel(length);
    EXPECT_EQ(time_of(record), length + overhead());
    EXPECT_EQ(record.timer, GetParam() == Timer::trace ? "trace" : "events");
    EXPECT_EQ(warnings_of(record), "");
  }
}

TEST_P(BothTimers, KeepASlowHostOutOfTheGapsBetweenKernels) {
  const Record record = time([] {
    fake::launch("first", 5);
    fake::spend(0.003);
    fake::launch("second", 5);
  });
  EXPECT_EQ(time_of(record), 10.25 + overhead());
  EXPECT_EQ(warnings_of(record), "");
  EXPECT_EQ(fake::counters().expired_holds, 0U);
}

TEST_P(BothTimers, KernelFirstLaunchedUnderTheHoldFinishesPromptly) {
  int calls = 0;
  const Record record = time([&] { fake::launch(++calls < 10 ? "loaded" : "not_yet_loaded", 10); });
  EXPECT_EQ(fake::counters().expired_holds, 1U);
  EXPECT_LT(fake::seconds(), 0.3);
  EXPECT_EQ(record.value("time_high"), 10 + overhead());
  EXPECT_EQ(warnings_of(record), "");
}

TEST_P(BothTimers, CallThatSynchronizesFallsBackWithinASecondAndSaysSo) {
  const Record record = time([] {
    fake::launch("kernel", 100);
    fake::synchronize();
  });
  EXPECT_NEAR(time_of(record), 100, GetParam() == Timer::trace ? 0 : 10);
  EXPECT_HAS(warnings_of(record), "the call synchronizes");
  EXPECT_LT(fake::seconds(), 1);
}

TEST_P(BothTimers, BlockingLaunchesFallBackWithinASecondAndSaySo) {
  fake::machine().launches_block = true;
  const Record record = time_kernel(100);
  EXPECT_NEAR(time_of(record), 100, GetParam() == Timer::trace ? 0 : 20);
  EXPECT_HAS(warnings_of(record), "CUDA_LAUNCH_BLOCKING");
  EXPECT_LT(fake::seconds(), 1);
}

TEST_P(BothTimers, CallWithMoreLaunchesThanTheQueueHoldsDoesNotDeadlock) {
  fake::machine().launch_microseconds = 1;
  const Record record = time([] {
    for (int i = 0; i < 1500; ++i) fake::launch("kernel", 2);
  });
  EXPECT_NEAR(time_of(record), 1500 * 2.25, 5);
  EXPECT_HAS(warnings_of(record), "slow to queue");
  EXPECT_LT(fake::seconds(), 1);
}

TEST_P(BothTimers, CallWithAHundredLaunchesIsStillHeld) {
  const Record record = time([] {
    for (int i = 0; i < 100; ++i) fake::launch("kernel", 1);
  });
  EXPECT_EQ(time_of(record), 124.75 + overhead());
  EXPECT_EQ(warnings_of(record), "");
}

TEST_P(BothTimers, MillisecondKernelOnAPrivateStreamReadsAMillisecond) {
  const Record record = time([] { launch_on(1, 1000); });
  if (GetParam() == Timer::trace) {
    EXPECT_EQ(time_of(record), 1000);
    EXPECT_EQ(warnings_of(record), "");
  } else {
    EXPECT_NEAR(time_of(record), 1000, 20);
    EXPECT_HAS(warnings_of(record), "another stream");
  }
}

TEST_P(BothTimers, WorkOnBothStreamsLastsUntilTheLaterEnds) {
  const Record record = time([] {
    launch_on(0, 2);
    launch_on(1, 1000);
  });
  EXPECT_NEAR(time_of(record), 1000, 20);
  EXPECT_HAS(warnings_of(record), "another stream");
}

TEST_P(BothTimers, ABriefLagAfterALongKernelIsNotTakenForAnotherStream) {
  if (GetParam() == Timer::trace) return;  // which sees every stream
  for (const double lag : {60, 600}) {
    const Record record = time([&] {
      launch_on(0, 25'000);
      launch_on(1, 25'000 + lag);
    });
    EXPECT_NEAR(time_of(record), 25'000 + lag, 100);
    EXPECT_EQ(warnings_of(record).empty(), lag == 60);
  }
}

TEST_P(BothTimers, StreamsThatForkAndJoinAreHeldAndOverlap) {
  const Record record = time([] {
    fake::order_after(1, 0);
    launch_on(0, 100);
    launch_on(1, 100);
    fake::order_after(0, 1);
  });
  EXPECT_NEAR(time_of(record), 100, GetParam() == Timer::trace ? 1 : 10);
  EXPECT_EQ(warnings_of(record), "");
}

TEST_P(BothTimers, CallThatLaunchesNothingIsAnError) {
  const Record record = time([] {});
  EXPECT_HAS(verdict_of(record), "error: the call launched nothing");
  EXPECT_TRUE(record.metrics.empty());
}

TEST_P(BothTimers, CallThatDoesNotAlwaysLaunchIsWarnedOfAndTimedByItsLaunches) {
  int calls = 0;
  const Record record = time([&] {
    if (++calls % 3 == 0) fake::launch("kernel", 50);
  });
  EXPECT_EQ(record.value("time_min"), 50 + overhead());
  EXPECT_HAS(warnings_of(record), "calls launched nothing");
}

TEST_P(BothTimers, CallThatStopsLaunchingIsAnError) {
  int calls = 0;
  EXPECT_HAS(verdict_of(time([&] {
               if (++calls < 5) fake::launch("kernel", 50);
             })),
             "error: the call launched nothing");
}

TEST_P(BothTimers, TwentyNearEmptyKernelsTakeUnderASecond) {
  fake::machine().noise = 0.04;
  for (int i = 0; i < 20; ++i) {
    const Record record = time_kernel(fake::empty_kernel_microseconds);
    EXPECT_NEAR(time_of(record), fake::empty_kernel_microseconds + overhead(), 0.02) << verdict_of(record);
    EXPECT_EQ(warnings_of(record), "");
  }
  EXPECT_LT(fake::seconds(), 1);
}

TEST_P(BothTimers, GraphIsCapturedOnceAndReplayed) {
  options.graph = true;
  int calls = 0;
  const Record record = time([&] {
    ++calls;
    fake::launch("first", 5);
    fake::launch("second", 5);
  });
  EXPECT_EQ(time_of(record), 10.25 + overhead());
  // Before the capture, to load what it may not and to look for other streams.
  EXPECT_EQ(calls, GetParam() == Timer::events ? 9 : 3);
  EXPECT_GT(fake::counters().graph_replays, record.samples.size());
}

using Timing = FakeTest;

TEST_F(Timing, AttachedProfilerMeansEventsAndAWarning) {
  fake::machine().why_no_trace = "a profiler is using the trace";
  const Record record = time_kernel(10);
  EXPECT_EQ(record.timer, "events");
  EXPECT_EQ(time_of(record), 10 + fake::event_pair_microseconds);
  EXPECT_HAS(warnings_of(record), "a profiler is using the trace");
}

TEST_F(Timing, TraceAskedForByNameIsNotReplaced) {
  fake::machine().why_no_trace = "no library";
  options.timer = Timer::trace;
  EXPECT_EQ(verdict_of(time_kernel(10)), "error: the trace timer is unavailable: no library");
}

TEST_F(Timing, TraceIsSubscribedToOnlyWhileTiming) {
  std::vector<int> open_traces;
  run([&](Case& c) {
    c.measure([&] {
      open_traces.push_back(fake::counters().open_traces);
      fake::launch("kernel", 10);
    });
  });
  EXPECT_EQ(open_traces.at(0), 0);
  EXPECT_EQ(open_traces.at(2), 1);
  EXPECT_EQ(fake::counters().open_traces, 0);
}

TEST_F(Timing, EventsThatCannotTellNothingFromAKernelNeverGiveABareTinyTime) {
  fake::machine().empty_kernel_length = 0.1;
  options.timer = Timer::events;
  EXPECT_HAS(warnings_of(time([] {})), "may have launched nothing");
  EXPECT_EQ(warnings_of(time_kernel(5)), "");
}

TEST_F(Timing, KernelsOfOneCallAreListedByNameAndShape) {
  const Record record = time([] {
    fake::launch({"_Z5scalePfi", 1, nullptr, 0, nullptr, 0, 4, 128});
    fake::launch({"_Z5scalePfi", 1, nullptr, 0, nullptr, 0, 4, 128});
    fake::launch({"f", 1, nullptr, 0, nullptr, 0, 1, 32});
  });
  ASSERT_EQ(record.kernels.size(), 2U);
  EXPECT_EQ(record.kernels[0].name, "scale(float*, int)");
  EXPECT_EQ(record.kernels[0].launches, 2);
  EXPECT_EQ(record.kernels[0].grid[0], 4);
  EXPECT_EQ(record.kernels[0].block[0], 128);
  EXPECT_EQ(record.kernels[1].name, "f");
  EXPECT_EQ(record.kernels[1].launches, 1);
}

TEST_F(Timing, ExceptionUnderTheHoldLetsGoAtOnce) {
  int calls = 0;
  const Record record = time([&] {
    if (++calls == 8) throw std::runtime_error("the eighth call");
    fake::launch("kernel", 10);
  });
  EXPECT_EQ(verdict_of(record), "error: the eighth call");
  EXPECT_EQ(fake::counters().expired_holds, 0U);
}

class ManyShortBlocks : public FakeTest {
 protected:
  Record time_slowed_by(double slowdown) const {
    fake::Launch kernel{"short_blocks", 200};
    kernel.grid = 10'000;
    kernel.trace_slowdown = slowdown;
    return time([&] { fake::launch(kernel); });
  }
};

TEST_F(ManyShortBlocks, AreTimedByEventsWhereTheTraceSlowsThem) {
  const Record record = time_slowed_by(1.08);
  EXPECT_EQ(record.timer, "events");
  EXPECT_EQ(time_of(record), 200 + fake::event_pair_microseconds);
  EXPECT_EQ(record.kernels.size(), 1U);
  EXPECT_HAS(to_text({record}), "events");
}

TEST_F(ManyShortBlocks, KeepTheTraceWhereItReadsLowerOrWasAskedFor) {
  EXPECT_EQ(time_of(time_slowed_by(1.01)), 202);
  options.timer = Timer::trace;
  EXPECT_EQ(time_of(time_slowed_by(1.08)), 216);
}

}  // namespace
}  // namespace assay::test

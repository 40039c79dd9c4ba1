// Work that the trace does not list, and work that is not the call's.
#include "fake/fake_test.hpp"

namespace assay::test {
namespace {

using WholeTime = FakeTest;

void launch_hidden(double microseconds, int stream = 0) {
  fake::Launch kernel{"hidden", microseconds, nullptr, stream};
  kernel.is_hidden = true;
  fake::launch(kernel);
}

TEST_F(WholeTime, IncludesWhatTheTraceDoesNotListWhereverItComes) {
  const std::vector<std::function<void()>> calls = {
      [] { launch_hidden(510); }, [] { fake::launch("kernel", 10), launch_hidden(500); },
      [] { launch_hidden(500), fake::launch("kernel", 10); },
      [] { fake::launch("kernel", 10), launch_hidden(510, 1); },
      [] { fake::launch("kernel", 10), launch_hidden(500), fake::synchronize(); }};
  for (const Timer timer : {Timer::automatic, Timer::trace}) {
    options.timer = timer;
    for (const auto& call : calls) {
      const Record record = time(call);
      EXPECT_NEAR(time_of(record), 520, 10) << verdict_of(record);
      EXPECT_EQ(record.timer, timer == Timer::trace ? "trace" : "events");
    }
  }
}

TEST_F(WholeTime, IncludesHiddenWorkThatStartsLate) {
  int calls = 0;
  const Record record = time([&] {
    fake::launch("kernel", 10);
    if (++calls > 5) launch_hidden(500);
  });
  EXPECT_NEAR(time_of(record), 510, 5);
}

TEST_F(WholeTime, LeavesOutASlowHostBeforeWorkOnAnotherStream) {
  const Record record = time([] {
    fake::spend(300e-6);
    fake::launch({"kernel", 50, nullptr, 1});
  });
  EXPECT_EQ(time_of(record), 50);
}

TEST_F(WholeTime, ComesFromEventsWhereTheTraceLacksTimesOrRecords) {
  const auto call = [] {
    fake::launch("first", 10);
    fake::launch("second", 4);
  };
  fake::machine().kernel_without_times = "second";
  EXPECT_EQ(time_of(time(call)), 14.25 + fake::event_pair_microseconds);
  fake::machine().trace_loses_records = true;
  const Record lost = time(call);
  EXPECT_EQ(time_of(lost), 14.25 + fake::event_pair_microseconds);
  EXPECT_HAS(warnings_of(lost), "the trace lost records");
  options.timer = Timer::trace;
  EXPECT_HAS(verdict_of(time(call)), "error: the trace lost records");
}

TEST_F(WholeTime, IncludesHiddenWorkOnAnotherStreamThatKeepsTheHostWaitingAlmostToItsEnd) {
  for (const bool is_hidden : {true, false}) {
    const Record record = time([&] {
      fake::launch("kernel", 10);
      fake::Launch prefetch{"prefetch", 500, nullptr, 1};
      prefetch.is_hidden = is_hidden;
      fake::launch(prefetch);
      fake::spend(470e-6);
    });
    EXPECT_GT(time_of(record), 500);
    EXPECT_EQ(record.timer, is_hidden ? "events" : "trace");
  }
}

TEST_F(WholeTime, KeepsTheTraceIfOnlyTheFirstCallsSeemToLeaveWorkBehind) {
  int calls = 0;
  const Record record = time([&] {
    fake::Launch burst{"burst", 100, nullptr, 1};
    burst.is_hidden = true;
    if (++calls <= 4) fake::launch(burst);
    fake::launch("kernel", 10);
  });
  EXPECT_EQ(record.timer, "trace");
  EXPECT_EQ(time_of(record), 10);
}

TEST_F(WholeTime, IncludesAPrefetchThatEndsBeforeTheCallReturns) {
  for (const Timer timer : {Timer::automatic, Timer::trace, Timer::events}) {
    options.timer = timer;
    EXPECT_NEAR(time_of(time([] { fake::prefetch(500), fake::launch("kernel", 10); })), 520, 10);
    // The host's other work does not count, and nor does a prefetch in the reset.
    const Record record = run([](Case& c) {
      c.reset([] { fake::prefetch(500); });
      c.measure([] { fake::spend(500e-6), fake::launch("kernel", 10); });
    });
    EXPECT_EQ(time_of(record), 10 + (timer == Timer::events ? fake::event_pair_microseconds : 0));
  }
}

TEST_F(WholeTime, ByEventsIncludesOtherStreamsHoweverEarlyTheyEnd) {
  fake::machine().why_no_trace = "there is no CUPTI";
  const auto beside = [](double microseconds) { fake::launch({"beside", microseconds, nullptr, 1}); };
  const auto own = [] { fake::launch("kernel", 10); };
  EXPECT_GT(time_of(time([&] { beside(20), own(); })), 20);
  EXPECT_GT(time_of(time([&] { beside(500), fake::synchronize_stream(1), own(); })), 510);
  EXPECT_GT(time_of(time([&] { beside(500), fake::order_after(0, 1), own(); })), 510);
  EXPECT_GT(time_of(time([&] { beside(100), fake::synchronize(), own(); })), 110);  // the flush hides none
  const auto after_a_wait = [&](bool uses_other) {
    return time([&] { own(), fake::synchronize(), uses_other ? beside(15) : own(); });
  };
  EXPECT_HAS(warnings_of(after_a_wait(true)), "another stream");
  EXPECT_EQ(warnings_of(after_a_wait(false)).find("another stream"), std::string::npos);

  options.graph = true;
  EXPECT_NE(time([&] { beside(20), own(); }).warning("no_graph"), nullptr);
  EXPECT_EQ(time(own).warning("no_graph"), nullptr);
}

TEST_F(WholeTime, ByEventsBlamesNoOtherStreamForNoiseAJoinOrAnotherThread) {
  options.timer = Timer::events;
  const auto own = [] { fake::launch("kernel", 100); };
  const auto joined = [&] {
    fake::order_after(1, 0), fake::launch({"beside", 200, nullptr, 1}), own(), fake::order_after(0, 1);
  };
  EXPECT_EQ(time(joined).warning("unheld"), nullptr);
  options.trials = 5;
  fake::machine().noise = 0.5;
  for (int run = 0; run < 100; ++run) EXPECT_EQ(time(own).warning("unheld"), nullptr);
  fake::machine().noise = 0;
  fake::machine().other_thread = {20, 8, 1};
  EXPECT_EQ(time([] { fake::launch("kernel", 1); }).warning("unheld"), nullptr);
}

TEST_F(WholeTime, ByEventsLetsNoOtherStreamRunAheadOfALongCall) {
  options.timer = Timer::events;
  options.trials = 8;
  const auto call = [] {
    fake::launch({"beside", 5e4, nullptr, 1}), fake::order_after(0, 1), fake::launch("kernel", 5e4);
  };
  EXPECT_NEAR(time_of(time(call)), 1e5, 500);
}

TEST_F(WholeTime, OfAGraphIncludesAStreamThatWasNeverJoined) {
  options.graph = true;
  for (const double beside : {500, 5}) {
    const Record record = time([&] {
      fake::launch("kernel", 10);
      fake::launch({"beside", beside, nullptr, 1});
    });
    EXPECT_NEAR(time_of(record), std::max(beside, 10.0), 10);
    EXPECT_NE(record.warning("no_graph"), nullptr);
  }
  EXPECT_EQ(fake::counters().graph_replays, 0U);
}

TEST_F(WholeTime, OfManySmallKernelsLeavesOutTheGapsThatTheTraceAdds) {
  fake::machine().traced_gap_microseconds = 0.3;
  options.graph = true;
  const Record record = time([] {
    for (int i = 0; i < 300; ++i) fake::launch("kernel", 0.35);
  });
  EXPECT_NEAR(time_of(record), 300 * 0.6, 4);
  EXPECT_EQ(record.kernels.at(0).launches, 300);
}

using Disturbance = FakeTest;

TEST_F(Disturbance, AnotherProcessMarksOnlyTheTimesThatItDelays) {
  fake::machine().other_process = {2000, 2000};
  const Record delayed = time_kernel(5000);
  EXPECT_TRUE(delayed.disturbed);
  EXPECT_HAS(warnings_of(delayed), "another process had the GPU for 5");
  EXPECT_HAS(to_text({delayed}), "disturbed");

  for (const double length : {10, 500}) {
    const Record record = time_kernel(length);
    EXPECT_EQ(time_of(record), length);
    EXPECT_FALSE(record.disturbed);
  }
}

TEST_F(Disturbance, ADesktopIsNone) {
  fake::machine().other_process = {16'000, 200};
  for (const double length : {1000, 5000, 50'000}) EXPECT_FALSE(time_kernel(length).disturbed) << length;
}

TEST_F(Disturbance, AProcessThatComesAfterTheStartIsSeen) {
  int calls = 0;
  const Record record = time([&] {
    if (++calls == 6) fake::machine().other_process = {2000, 2000};
    fake::launch("kernel", 5000);
  });
  EXPECT_TRUE(record.disturbed);
}

TEST_F(Disturbance, AnotherThreadOnEitherStreamMarksTheTime) {
  for (const int stream : {0, 1}) {
    fake::install();
    fake::machine().other_thread = {10, 20, stream};
    const Record record = time_kernel(50);
    EXPECT_TRUE(record.disturbed) << stream << ": " << time_of(record);
    EXPECT_HAS(warnings_of(record), "another thread");
  }
}

TEST_F(Disturbance, AnotherThreadMarksATimeByEvents) {
  options.timer = Timer::events;
  EXPECT_FALSE(time([] { fake::launch({"beside", 500, nullptr, 1}), fake::launch("kernel", 50); }).disturbed);
  for (const int stream : {0, 1}) {
    fake::machine().other_thread = {4, 200, stream};
    const Record record = time_kernel(50);
    EXPECT_GT(time_of(record), 100);
    EXPECT_HAS(warnings_of(record), "another thread or process");
    EXPECT_TRUE(record.disturbed);
  }
}

TEST_F(Disturbance, AThreadInOurStreamMarksAFencedCallAfterTheTraceIsLost) {
  fake::machine().trace_loses_records = true;
  const auto call = [] { fake::launch({"beside", 5000, nullptr, 1}), fake::launch("kernel", 50); };
  EXPECT_FALSE(time(call).disturbed);
  fake::machine().other_thread = {4, 200, 0};
  const Record record = time(call);
  EXPECT_HAS(warnings_of(record), "another stream");
  EXPECT_TRUE(record.disturbed);
}

TEST_F(Disturbance, AThreadMarksTheTimeWheneverTheTraceIsLost) {
  fake::machine().noise = 0.3;  // so that sampling goes on
  for (const int last_traced_call : {10, 100, 200, 400}) {
    fake::machine().trace_loses_records = false;
    fake::machine().other_thread = {4, 200, 0};
    int calls = 0;
    const Record record = time([&] {
      fake::machine().trace_loses_records = ++calls > last_traced_call;
      fake::launch("kernel", 50);
    });
    EXPECT_EQ(record.timer, "events") << last_traced_call;
    EXPECT_TRUE(record.disturbed) << last_traced_call;
  }
}

TEST_F(Disturbance, AProcessThatRunsBesideOursMarksTheTimeUnlessItIsMostlyIdle) {
  for (const double part : {0.05, 0.95}) {
    fake::machine().shared_part_of_the_time = part;
    EXPECT_EQ(time_kernel(50).disturbed, part > 0.5);
  }
}

TEST_F(Disturbance, AThreadThatSeldomLaunchesIsNone) {
  fake::machine().other_thread = {500, 20, 0};
  const Record record = time_kernel(50);
  EXPECT_EQ(time_of(record), 50);
  EXPECT_FALSE(record.disturbed);
}

TEST_F(Disturbance, AResetOrACheckThatRunsTheCallsOwnKernelsIsNone) {
  const auto launch_both = [] {
    fake::launch("first", 10);
    fake::launch("second", 10);
  };
  const Record record = run([&](Case& c) {
    c.reset(launch_both);
    c.check([&] { return launch_both(), true; });
    c.measure(launch_both);
  });
  EXPECT_FALSE(record.disturbed);
}

}  // namespace
}  // namespace assay::test

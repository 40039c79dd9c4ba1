// The pass that traces and counts, on the fake GPU.
#include <utility>

#include "explain/recorded.hpp"
#include "fake/counters.hpp"
#include "fake/fake_test.hpp"
#include "measure/explain/readings.hpp"

namespace assay::test {
namespace {

namespace counter = gpu::counter;

// The counters of a launch of 8 blocks that keeps the issue slots full with this many lanes of each warp.
Params issuing(double microseconds, double lanes = 32) {
  return {{counter::nanoseconds, 1e3 * microseconds},
          {counter::blocks, 8.0},
          {counter::issue_busy, 90.0},
          {counter::instructions, 1e6 * microseconds},
          {counter::lane_instructions, lanes * 1e6 * microseconds}};
}

class Pass : public FakeTest {
 protected:
  void SetUp() override {
    FakeTest::SetUp();
    fake::readings() = {};
    options.explain = true;
  }
  static void count(const std::vector<Params>& launches) { fake::readings().of_launches = launches; }
  static Codes unseen_in(Record record) { return codes_of(profile_in(record).unseen); }
};

TEST_F(Pass, IsMadeOnlyIfAskedForAndLeavesTheTimeAlone) {
  count({issuing(100, 8)});
  const Record explained = time_kernel(100);
  EXPECT_EQ(codes_of(explained.causes), Codes{"divergence"});
  EXPECT_EQ(unseen_in(explained), Codes{});
  options.explain = false;
  const Record plain = time_kernel(100);
  EXPECT_EQ(plain.samples, explained.samples);
  EXPECT_LACKS(to_json(plain), "profile");
  EXPECT_LACKS(to_json(plain), "causes");
}

TEST_F(Pass, ResetsAndFlushesBeforeEveryCall) {
  count({issuing(100)});
  int calls_since_a_reset = 0;
  std::vector<bool> was_flushed;
  std::size_t flushes = 0;
  const Record record = run([&](Case& c) {
    c.reset([&] { calls_since_a_reset = 0; });
    c.measure([&] {
      EXPECT_EQ(calls_since_a_reset++, 0);
      was_flushed.push_back(std::exchange(flushes, fake::counters().flushes) < fake::counters().flushes);
      fake::launch("kernel", 100);
    });
  });
  EXPECT_EQ(codes_of(record.causes), Codes{"at_limit"});
  EXPECT_EQ(std::count(was_flushed.end() - fake::counting_passes, was_flushed.end(), true),
            fake::counting_passes);
}

TEST_F(Pass, LeavesOneCallsResultInAnInout) {
  count({issuing(10)});
  const Record record = run([&](Case& c) {
    const auto values = c.inout<int>(4, {1, 9});
    const int first = values.host()[0];
    c.measure([&] { fake::launch("increment", 10, [=] { ++values.data()[0]; }); });
    EXPECT_EQ(values.data()[0], first + 1);
  });
  EXPECT_EQ(unseen_in(record), Codes{});
}

TEST_F(Pass, DoesNotExplainAWrongResult) {
  const Record record = run([](Case& c) {
    const auto y = c.output<int>(1);
    c.expect(y, std::vector{1});
    c.measure([&] { launch_writing(y, {2}); });
  });
  EXPECT_EQ(record.status, Status::wrong);
  EXPECT_FALSE(record.profile.has_value());
}

TEST_F(Pass, GivesEachKernelItsShareAndItsCounters) {
  count({issuing(100), issuing(300, 8), issuing(100)});
  Record record = time([] {
    fake::launch("sound", 100);
    fake::launch("divergent", 300);
    fake::launch("sound", 100);
  });
  const std::vector<KernelProfile>& kernels = profile_in(record).kernels;
  ASSERT_EQ(kernels.size(), 2U);
  EXPECT_EQ(kernels[0].kernel.name, "divergent");
  EXPECT_NEAR(kernels[0].share, 0.6, 0.01);
  EXPECT_EQ(kernels[1].kernel.launches, 2);
  EXPECT_EQ(measure::Readings(kernels[1].counters)[counter::instructions], 200e6);
  EXPECT_EQ(measure::Readings(kernels[1].counters)[counter::issue_busy], 90);
  EXPECT_EQ(record.causes.at(0).kernel, "divergent");
  EXPECT_NEAR(record.causes.at(0).gain.value_or(0), 500.0 / 275, 0.03);
}

TEST_F(Pass, CountsTheFirstLaunchesAndEveryKernelThatMatters) {
  const auto with_last = [&](double microseconds) {
    count(std::vector(21, issuing(10)));
    return time([&] {
      for (int i = 0; i < 20; ++i) fake::launch("step", 10);
      fake::launch("last", microseconds);
    });
  };
  Record record = with_last(1);
  EXPECT_EQ(unseen_in(record), Codes{"uncounted_launches"});
  EXPECT_EQ(measure::Readings(profile_in(record).kernels.at(0).counters)[counter::instructions], 200e6);
  EXPECT_EQ(unseen_in(with_last(10)), Codes{});
}

TEST_F(Pass, RefusesTheCountersOfOtherKernels) {
  count({{{counter::blocks, 9.0}}});
  Record record = time_kernel(100);
  EXPECT_HAS(profile_in(record).unseen.at(0).text, "these differed");
  EXPECT_TRUE(profile_in(record).kernels.at(0).counters.empty());
}

TEST_F(Pass, DoesNotSerializeKernelsThatRunSideBySide) {
  count({issuing(100), issuing(100)});
  const auto on_streams = [&](bool overlaps) {
    return time([&] {
      fake::order_after(1, 0);
      fake::launch("first", 100);
      if (!overlaps) fake::order_after(1, 0);
      fake::launch({"second", 100, nullptr, 1});
      fake::order_after(0, 1);
    });
  };
  EXPECT_EQ(unseen_in(on_streams(true)).at(0), "no_counters");
  EXPECT_EQ(unseen_in(on_streams(false)), Codes{});
}

TEST_F(Pass, CountsTheCallThatAGraphWasMadeFrom) {
  options.graph = true;
  count({issuing(100, 8)});
  std::size_t replays_before_the_last_call = 0;
  const Record record = time([&] {
    replays_before_the_last_call = fake::counters().graph_replays;
    fake::launch("kernel", 100);
  });
  EXPECT_EQ(codes_of(record.causes), Codes{"divergence"});
  EXPECT_GT(replays_before_the_last_call, 0U);
}

TEST_F(Pass, WithoutCountersTriesAHotCacheAndTheDriver) {
  fake::readings().activity = {{{"gpu", 0.8}, {"dram", 0.4}}};
  const int data = 0;
  Record record = time([&] { fake::launch({"kernel", 100, nullptr, 0, &data, 50}); });
  EXPECT_EQ(unseen_in(record), Codes{"no_counters"});
  EXPECT_HAS(profile_in(record).unseen.at(0).text, "the fake driver forbids them");
  EXPECT_HAS(profile_in(record).notes.at(0).text, "2.0 times as fast from a hot cache");
  EXPECT_DOUBLE_EQ(measure::Readings(profile_in(record).utilization)["dram"], 0.5);
  EXPECT_EQ(verdict_of(record), "ok");
}

TEST_F(Pass, ReadsNoCountersWhileAnotherProcessUsesTheGpu) {
  count({issuing(1000, 8)});
  fake::readings().activity = {{{"gpu", 1.0}}};
  fake::machine().other_process = {500, 500};
  const Record record = time_kernel(1000);
  EXPECT_TRUE(record.disturbed);
  EXPECT_EQ(unseen_in(record), (Codes{"no_counters", "no_activity"}));
}

TEST_F(Pass, DoesNotLetTheDriverWatchAReset) {
  fake::readings().activity = {{{"gpu", 1.0}}};
  const Record record = run([](Case& c) {
    c.inout<int>(4);
    c.measure([] { fake::launch("kernel", 100); });
  });
  EXPECT_EQ(unseen_in(record), (Codes{"no_counters", "no_activity"}));
}

TEST_F(Pass, SaysSoIfThereIsNoTraceOrItMissesWork) {
  count({issuing(100)});
  const Record partly = time([] {
    fake::launch("parent", 100);
    fake::Launch child{"child", 300};
    child.is_hidden = true;
    fake::launch(child);
  });
  EXPECT_EQ(unseen_in(partly), Codes{"untraced_time"});
  EXPECT_EQ(unseen_in(time([] { fake::prefetch(300), fake::launch("kernel", 100); })),
            Codes{"untraced_time"});
  fake::machine().why_no_trace = "it is forbidden";
  const Record record = time_kernel(100);
  EXPECT_EQ(unseen_in(record), Codes{"no_trace"});
  EXPECT_EQ(codes_of(record.causes), Codes{});
}

TEST_F(Pass, ExplainsEveryVariantButOnlyTheBestTuningPoint) {
  count({issuing(100)});
  const auto explained = [&](const std::function<void(Case&, int)>& measure) {
    std::vector<bool> has_profile;
    const auto benchmark = [&](Case& c) {
      for (const int microseconds : {100, 101}) measure(c, microseconds);
    };
    for (const Record& record : run_all("test", benchmark, {}, options))
      has_profile.push_back(record.profile.has_value());
    return has_profile;
  };
  EXPECT_EQ(
      explained([](Case& c, int time) { c.variant(std::to_string(time), [&] { fake::launch("k", time); }); }),
      (std::vector{true, true}));
  EXPECT_EQ(explained([](Case& c, int time) { c.sweep({{"time", time}}, [&] { fake::launch("k", time); }); }),
            (std::vector{false, false, true}));
}

}  // namespace
}  // namespace assay::test

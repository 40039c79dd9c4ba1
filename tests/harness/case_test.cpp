// What a benchmark can say of its work, how it can end, and tuning.
#include <cmath>
#include <csignal>
#include <stdexcept>

#include "base/os/signals.hpp"
#include "fake/fake_test.hpp"
#include "gpu/platform.hpp"
#include "harness/case_run.hpp"

namespace assay::test {
namespace {

void launch_ten_microseconds() { fake::launch("kernel", 10); }

class Work : public FakeTest {
 protected:
  Record count(const std::function<void(Case&)>& counts) {
    return run([&](Case& c) {
      c.measure(launch_ten_microseconds);
      counts(c);
    });
  }
};

std::string text_of(const Record& record, const std::string& metric) {
  return record.metric(metric) != nullptr ? record.metric(metric)->text() : "(absent)";
}

TEST_F(Work, OnIntegersIsNotCalledFlops) {
  EXPECT_EQ(text_of(count([](Case& c) { c.flops(2e7, "i8"); }), "flops"), "2.000 TOP/s");
  EXPECT_EQ(text_of(count([](Case& c) { c.flops(2e7, "fp8"); }), "flops"), "2.000 TFLOP/s");
  const Record with_own_peak = count([](Case& c) {
    c.flops(2e7, "i32");
    c.flops(2e7, 4);
  });
  EXPECT_EQ(text_of(with_own_peak, "flops"), "2.000 TOP/s");
}

TEST_F(Work, BecomesRatesAndMetrics) {
  const Record record = count([](Case& c) {
    c.flops(2e7, 4);
    c.items(1000, "pixels");
    c.rate("lookups", 0.5, "keys");
    c.metric("checksum", 1);
    c.metric("checksum", UINT64_MAX);
  });
  EXPECT_EQ(text_of(record, "flops"), "2.000 TFLOP/s");
  EXPECT_EQ(text_of(record, "throughput"), "100.0 M pixels/s");
  EXPECT_EQ(text_of(record, "lookups"), "50000 keys/s");
  EXPECT_EQ(text_of(record, "checksum"), "18446744073709551615");
  EXPECT_EQ(text_of(record, "bandwidth"), "(absent)");
  EXPECT_HAS(to_json(record), R"("of_peak":0.5)");
  EXPECT_EQ(warnings_of(record), "");
}

TEST_F(Work, DeclaredKernelsAreListedOnlyWhereNoTraceSawTheRealOnes) {
  const auto names_listed = [&](bool on_host_clock) {
    const Record record = run([&](Case& c) {
      if (on_host_clock) c.host_clock();
      c.kernel({"before"});
      c.measure(launch_ten_microseconds);
      c.kernel({"after"});
    });
    std::string names;
    for (const Kernel& kernel : record.kernels) names += kernel.name + " ";
    return names;
  };
  EXPECT_EQ(names_listed(true), "before after ");
  EXPECT_EQ(names_listed(false), "kernel ");
}

TEST_F(Work, RateAboveThePeakIsWarnedOf) {
  EXPECT_HAS(warnings_of(count([](Case& c) { c.bytes(2e7); })),
             "2000 GB/s is above the hardware's peak of 1000");
  EXPECT_HAS(warnings_of(count([](Case& c) { c.flops(5e7, 4); })), "5.000 TFLOP/s is above");
  EXPECT_EQ(warnings_of(count([](Case& c) { c.bytes(2e7, 3000); })), "");
  options.cache = Cache::hot;
  EXPECT_EQ(warnings_of(count([](Case& c) { c.bytes(2e7); })), "");
}

TEST_F(Work, SenselessCountsPeaksAndNamesAreErrors) {
  EXPECT_HAS(count([](Case& c) { c.reads(-1); }).message, "cannot be -1");
  EXPECT_HAS(count([](Case& c) { c.items(HUGE_VAL); }).message, "cannot be inf");
  EXPECT_HAS(count([](Case& c) { c.flops(1, NAN); }).message, "cannot be nan");
  EXPECT_HAS(count([](Case& c) { c.bytes(1, -5); }).message, "cannot be -5");
  EXPECT_HAS(count([](Case& c) { c.metric("time", 1); }).message, "'time' cannot name a metric");
}

TEST_F(Work, DeclarationsAfterMeasuringAreErrors) {
  EXPECT_HAS(count([](Case& c) { c.output<int>(1); }).message, "must come before measure()");
  EXPECT_HAS(count([](Case& c) { c.check([] { return true; }); }).message, "check() must come before");
  EXPECT_HAS(count([](Case& c) { c.reset([] {}); }).message, "reset() must come before");
  EXPECT_HAS(count([](Case& c) { c.graph(); }).message, "graph() must come before");
  EXPECT_HAS(count([](Case& c) { c.measure(launch_ten_microseconds); }).message, "measure() is called once");
}

using Ending = FakeTest;

TEST_F(Ending, SkipGivesItsReasonAndPassesTheBenchmarksOwnHandlers) {
  const Record record = run([](Case& c) {
    try {
      c.skip("needs sm_100");
    } catch (const std::exception&) {
      ADD_FAILURE();
    }
  });
  EXPECT_EQ(verdict_of(record), "skipped: needs sm_100");
}

TEST_F(Ending, ExceptionOfAnyTypeIsAnErrorAndNeverASkip) {
  const auto throwing = [&](auto thrown) {
    // NOLINTNEXTLINE(misc-throw-by-value-catch-by-reference): users throw string literals
    return verdict_of(run([&](Case& /*c*/) { throw decltype(thrown)(thrown); }));
  };
  EXPECT_EQ(throwing(std::runtime_error("boom")), "error: boom");
  EXPECT_EQ(throwing(std::bad_alloc()), "error: out of host memory");
  EXPECT_EQ(throwing("text"), "error: text");
  EXPECT_EQ(throwing(std::string("string")), "error: string");
  EXPECT_EQ(throwing(std::string()), "error: an exception with no message");
  EXPECT_EQ(throwing(5), "error: an exception that is no std::exception");
}

TEST_F(Ending, BenchmarkThatNeverMeasuresIsAnError) {
  EXPECT_HAS(verdict_of(run([](Case& /*c*/) {})), "error: the benchmark returned without calling measure()");
}

TEST_F(Ending, WrongResultIsNotHiddenByALaterSkip) {
  const Record record = run([](Case& c) {
    c.expect(c.output<int>(1), 1);
    c.measure(launch_ten_microseconds);
    c.skip("never mind");
  });
  EXPECT_EQ(record.status, Status::wrong);
}

TEST_F(Ending, LaunchErrorIsNamedAndSparesTheNextCase) {
  EXPECT_EQ(verdict_of(time(fake::launch_badly)), "error: a launch failed: invalid configuration argument");
  EXPECT_EQ(verdict_of(time_kernel(1)), "ok");
}

TEST_F(Ending, FaultWhileTimingIsACrash) {
  int calls = 0;
  EXPECT_HAS(verdict_of(time([&] { ++calls == 9 ? fake::fault() : launch_ten_microseconds(); })),
             "crashed: a kernel failed: an illegal memory access");
}

TEST_F(Ending, FaultIsNamedEvenIfTheBenchmarkThenSkips) {
  const Record record = run([](Case& c) {
    fake::fault();
    c.skip("not supported");
  });
  EXPECT_EQ(record.status, Status::crashed);
  EXPECT_HAS(record.message, "an illegal memory access");
}

TEST_F(Ending, CallThatCannotBeCapturedIsAnError) {
  const Record record = run([](Case& c) {
    c.graph();
    c.measure(fake::synchronize);
  });
  EXPECT_HAS(verdict_of(record), "error: a launch failed: operation not permitted when stream is capturing");
}

// As the suite runs them. tuning_test.cpp has those of users' programs.
class TuningEveryPoint : public FakeTest {
 protected:
  TuningEveryPoint() { options.every_point = true; }

  Record sweep(const std::function<void(const Buffer<int>&, int block)>& call) {
    return observe([&](Case& c) {
      const auto y = c.output<int>(1);
      c.expect(y, 1);
      for (const int block : {64, 128, 256}) c.sweep({{"block", block}}, [&] { call(y, block); });
    });
  }

  Record observe(const std::function<void(Case&)>& benchmark) {
    measure::Session session(gpu::open_device(0));
    harness::Observer observer;
    observer.on_record = [&](const Record& point) { points.push_back(point); };
    return harness::run_case(session, {Kind::speed, "scan", {{"n", 5}}}, benchmark, options, observer);
  }

  std::vector<Record> points;
};

TEST_F(TuningEveryPoint, RecordsEachPointAndNamesTheFastest) {
  const Record summary =
      sweep([](const auto& y, int block) { launch_writing(y, {1}, 10 + std::abs(block - 128)); });
  ASSERT_EQ(points.size(), 3U);
  EXPECT_EQ(points[0].title(), "scan n=5 block=64");
  EXPECT_EQ(time_of(points[0]), 74);
  EXPECT_TRUE(points[0].sweep_point);
  EXPECT_EQ(summary.title(), "scan n=5");
  EXPECT_EQ(to_string(summary.best), "block=128");
  EXPECT_EQ(time_of(summary), 10);
  EXPECT_EQ(summary.value("bandwidth"), points[1].value("bandwidth"));
  EXPECT_FALSE(summary.sweep_point);
}

TEST_F(TuningEveryPoint, PointCannotPassOnTheAnswerOfTheOneBefore) {
  const Record summary = sweep(
      [](const auto& y, int block) { block == 128 ? fake::launch("idle", 1) : launch_writing(y, {1}); });
  EXPECT_HAS(verdict_of(summary), "wrong: at block=128: ");
  EXPECT_TRUE(summary.best.empty());
  ASSERT_EQ(points.size(), 3U);
  EXPECT_EQ(verdict_of(points[2]), "ok");
}

TEST_F(TuningEveryPoint, ErrorNamesItsPoint) {
  const Record summary =
      sweep([](const auto& y, int block) { block == 256 ? fake::launch_badly() : launch_writing(y, {1}); });
  EXPECT_HAS(verdict_of(summary), "error: at block=256: a launch failed");
  EXPECT_EQ(points.size(), 2U);
}

TEST_F(TuningEveryPoint, InterruptStopsItBetweenPointsEvenWithNoSampling) {
  options.profile = true;
  const os::InterruptScope scope(os::InterruptScope::SecondSignal::is_noted);
  const auto interrupted_call = [](const Buffer<int>& y, int /*block*/) {
    std::raise(SIGINT);
    launch_writing(y, {1});
  };
  EXPECT_THROW(sweep(interrupted_call), os::Interrupted);
  EXPECT_EQ(points.size(), 1U);
}

TEST_F(TuningEveryPoint, PointsMustBeDistinct) {
  const auto refusal = [&](const std::vector<Params>& listed) {
    return observe([&](Case& c) {
             for (const auto& point : listed) c.sweep(point, launch_ten_microseconds);
           })
        .message;
  };
  EXPECT_EQ(refusal({{{"b", 1}}, {{"b", 1}}}), "sweep() repeats b=1");
  EXPECT_EQ(refusal({{{"n", 1}}}), "sweep() repeats the name 'n'");
  EXPECT_EQ(refusal({Params()}), "a tuning point needs a parameter");
}

}  // namespace
}  // namespace assay::test

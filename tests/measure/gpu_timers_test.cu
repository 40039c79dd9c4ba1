// Both timers on real streams.
#include <unistd.h>

#include <chrono>
#include <fstream>
#include <thread>

#include "gpu/runtime/handle.hpp"
#include "measure/gpu_timing_test.cuh"
#include "suite/common/elapsed.cuh"

namespace assay::test {
namespace {

__global__ void empty_kernel() {}

// Its length follows the clock.
__global__ void count_cycles(long long cycles) {
  suite::CycleCounter counter;
  counter.start();
  while (counter.elapsed() < cycles) {
  }
}

gpu::Handle<Stream, GPU(StreamDestroy)> private_stream() {
  Stream stream = nullptr;
  GPU_CALL(StreamCreateWithFlags, &stream, GPU(StreamNonBlocking));
  return gpu::Handle<Stream, GPU(StreamDestroy)>(stream);
}

class GpuTimers : public EngineTest, public ::testing::WithParamInterface<Timer> {
 protected:
  GpuTimers() { options.timer = GetParam(); }
};

INSTANTIATE_TEST_SUITE_P(Both, GpuTimers, ::testing::Values(Timer::automatic, Timer::events),
                         [](const auto& timer) {
                           return timer.param == Timer::events ? "events" : "automatic";
                         });

TEST_P(GpuTimers, ReadASpinsLength) {
  for (const int length : {10, 100, 1000}) {
    const Record record = time([&](Stream stream) { spin(stream, length); });
    EXPECT_NEAR(time_of(record), length + 4, 6) << verdict_of(record);
    for (const char* fall_back : {"stream", "persist", "nothing"})
      EXPECT_LACKS(warnings_of(record), fall_back);
  }
}

TEST_P(GpuTimers, KeepASlowHostOutOfTheGapsBetweenKernels) {
  const Record record = time([](Stream stream) {
    spin(stream, 20);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    spin(stream, 20);
  });
  EXPECT_NEAR(time_of(record), 70, 32) << verdict_of(record);
}

TEST_P(GpuTimers, KernelFirstLaunchedUnderTheHoldFinishesPromptly) {
  const auto unloaded = GetParam() == Timer::events ? spin<1> : spin<2>;
  int calls = 0;
  time([](Stream stream) { spin(stream, 1); });
  const double start = os::steady_seconds();
  const Record record =
      time([&](Stream stream) { ++calls < 10 ? spin(stream, 100) : unloaded(stream, 100); });
  EXPECT_LT(os::steady_seconds() - start, 3);
  EXPECT_GT(calls, 10);
  EXPECT_NEAR(time_of(record), 100, 20) << verdict_of(record);
  EXPECT_LACKS(warnings_of(record), "not held");
}

TEST_P(GpuTimers, CallThatSynchronizesFallsBackAndSaysSo) {
  time([](Stream stream) { spin(stream, 1); });
  const double start = os::steady_seconds();
  const Record record = time([](Stream stream) {
    spin(stream, 1000);
    GPU_CALL(StreamSynchronize, stream);
  });
  EXPECT_LT(os::steady_seconds() - start, 3);
  EXPECT_NEAR(time_of(record), 1000, 200) << verdict_of(record);
  EXPECT_HAS(warnings_of(record), "the call synchronizes");
}

TEST_P(GpuTimers, BlockingLaunchesFallBackAndSaySo) {
  if (!in_own_process({GPU_EITHER("CUDA_LAUNCH_BLOCKING=1", "AMD_SERIALIZE_KERNEL=3")})) return;
  const Record record = time([](Stream stream) { spin(stream, 1000); });
  EXPECT_NEAR(time_of(record), 1000, 200) << verdict_of(record);
  EXPECT_HAS(warnings_of(record), "launches block");
}

TEST_P(GpuTimers, MillisecondKernelOnAPrivateStreamReadsAMillisecond) {
  const auto other = private_stream();
  const Record record = time([&](Stream /*stream*/) { spin(other.get(), 1000); });
  EXPECT_NEAR(time_of(record), 1000, 200) << verdict_of(record);
  EXPECT_EQ(count_of(warnings_of(record), "another stream"), record.timer == "events" ? 1U : 0U);
}

TEST_P(GpuTimers, KernelOnTheDefaultStreamIsTimed) {
  const Record record = time([](Stream /*stream*/) { spin(nullptr, 1000); });
  EXPECT_NEAR(time_of(record), 1000, 200) << verdict_of(record);
}

TEST_P(GpuTimers, ResetOnAnotherStreamIsNotTimed) {
  const auto other = private_stream();
  const Record record = run([&](Case& c) {
    c.reset([&] { spin(other.get(), 1000); });
    c.measure([&] { spin(c.stream(), 100); });
  });
  EXPECT_NEAR(time_of(record), 100, 20) << verdict_of(record);
}

TEST_P(GpuTimers, CallThatLaunchesNothingIsAnError) {
  const Record record = time([](Stream /*stream*/) {});
  EXPECT_HAS(verdict_of(record), "error: the call launched nothing") << warnings_of(record);
}

TEST_P(GpuTimers, CallThatDoesNotAlwaysLaunchIsWarnedOf) {
  int calls = 0;
  const Record record = time([&](Stream stream) {
    if (++calls % 3 == 0) spin(stream, 100);
  });
  EXPECT_NEAR(time_of(record), 100, 20) << verdict_of(record);
  EXPECT_HAS(warnings_of(record), "launched nothing");
}

TEST_P(GpuTimers, TwentyNearEmptyKernelsDoNotRunToTheTimeLimit) {
  options.max_seconds = 5;
  const double start = os::steady_seconds();
  for (int i = 0; i < 20; ++i) {
    const Record record = time([](Stream stream) { empty_kernel<<<1, 1, 0, stream>>>(); });
    ASSERT_LT(time_of(record), 20) << verdict_of(record);
  }
  EXPECT_LT(os::steady_seconds() - start, 10);
}

TEST_P(GpuTimers, GraphIsCapturedOnceAndReplayed) {
  options.graph = true;
  options.trials = 100;
  std::size_t calls = 0;
  const Record record = time([&](Stream stream) {
    ++calls;
    spin(stream, 100);
    spin(stream, 100);
  });
  EXPECT_NEAR(time_of(record), 200, 40) << verdict_of(record);
  EXPECT_LE(calls, GetParam() == Timer::events ? 39U : 3U);  // noise can prolong the search for other streams
}

using GpuTiming = EngineTest;

TEST_F(GpuTiming, SameKernelFirstAndLastAfterAnIdleSpellAgrees) {
  const auto call = [](Stream stream) { count_cycles<<<1, 1, 0, stream>>>(200'000); };
  const double first = time_of(time(call));
  const Record last = run([&](Case& c) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1500));
    c.measure([&] { call(c.stream()); });
  });
  EXPECT_NEAR(time_of(last) / first, 1, 0.15);
}

TEST_F(GpuTiming, CallThatCannotBeCapturedIsAnErrorAndSparesTheNext) {
  options.graph = true;
  EXPECT_EQ(time([](Stream stream) { GPU_CALL(StreamSynchronize, stream); }).status, Status::error);
  EXPECT_EQ(verdict_of(time([](Stream stream) { spin(stream, 10); })), "ok");
}

double resident_bytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<double>(::sysconf(_SC_PAGESIZE));
}

TEST_F(GpuTiming, HostMemoryDoesNotGrowWithTheCallsTraced) {
  options.trials = 10'000;
  options.cache = Cache::hot;
  std::size_t calls = 0;
  std::vector<double> resident;
  const Record record = time([&](Stream stream) {
    ++calls;
    if (calls == 1000 || calls == options.trials) resident.push_back(resident_bytes());
    for (int i = 0; i < 20; ++i) empty_kernel<<<1, 1, 0, stream>>>();
  });
  ASSERT_EQ(resident.size(), 2U) << verdict_of(record);
  EXPECT_GT(resident[0], 0);
  EXPECT_LT(resident[1] - resident[0], 8e6);  // the records in between take over 25 MB
}

}  // namespace
}  // namespace assay::test

// Planted faults and hidden work on a real GPU, each beside the nearest sound case.
#include <atomic>
#include <future>
#include <thread>

#include "gpu/runtime/handle.hpp"
#include "measure/gpu_timing_test.cuh"

namespace assay::test {
namespace {

using GpuVerdicts = EngineTest;
using OwnStream = gpu::Handle<Stream, GPU(StreamDestroy)>;

OwnStream private_stream() {
  Stream stream = nullptr;
  GPU_CALL(StreamCreateWithFlags, &stream, GPU(StreamNonBlocking));
  return OwnStream(stream);
}

__global__ void copy_range(const float* x, float* y, int first, int end) {
  if (const int i = first + static_cast<int>(gpu::thread_index()); i < end) y[i] = x[i];
}

__global__ void add_up(const float* x, float* sum) { atomicAdd(sum, x[gpu::thread_index()]); }

__global__ void write_one_slowly(float* y, bool skips) {
  if (skips && *y == 1) return;
  for (const std::uint64_t start = nanoseconds(); nanoseconds() - start < 300'000;) {
  }
  *y = 1;
}

TEST_F(GpuVerdicts, BuffersKeepTheirAlignmentAndTheirBandsShowStrayWrites) {
  const auto copy = [&](int size, int first, int end) {
    return run([&](Case& c) {
      const auto x = c.input<float>(size);
      const auto y = c.output<float>(size);
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(y.data()) % (size > 1 << 20 ? 2 << 20 : 256), 0U);
      c.expect(y, x);
      c.measure([&] { copy_range<<<size / 256 + 2, 256, 0, c.stream()>>>(x.data(), y.data(), first, end); });
    });
  };
  for (const int size : {1001, 3'000'003}) {
    EXPECT_EQ(copy(size, 0, size).value("checked_calls"), 32);
    EXPECT_HAS(verdict_of(copy(size, 0, size + 23)),
               "wrong: the call wrote 92 bytes past the end of output 1");
    EXPECT_HAS(verdict_of(copy(size, -1, size)),
               "wrong: the call wrote 4 bytes before the start of output 1");
  }
}

TEST_F(GpuVerdicts, ASumByAtomicsPassesAndItsBitsAreKnownToVary) {
  const Record record = run([](Case& c) {
    const auto x = c.input<float>(1 << 16, {0, 1});
    const auto sum = c.inout(std::vector<float>{0});
    double expected = 0;
    for (const float value : x.host()) expected += value;
    c.expect(sum, expected, relative(1e-4));
    c.measure([&] { add_up<<<256, 256, 0, c.stream()>>>(x.data(), sum.data()); });
  });
  EXPECT_EQ(verdict_of(record), "ok");
  EXPECT_TRUE(record.checked);
  EXPECT_EQ(record.value("same_bits"), 0);
}

TEST_F(GpuVerdicts, WorkThatIsSkippedWhenUnwatchedIsTimedInFull) {
  for (const Cache cache : {Cache::cold, Cache::hot}) {
    for (const bool skips : {false, true}) {
      options.cache = cache;
      const Record record = run([&](Case& c) {
        const auto y = c.output<float>(1);
        c.expect(y, 1);
        c.measure([&] { write_one_slowly<<<1, 1, 0, c.stream()>>>(y.data(), skips); });
      });
      EXPECT_NEAR(time_of(record), 305, 6);
      EXPECT_EQ(record.warning("skips_work") != nullptr, skips);
    }
  }
}

#if !ASSAY_HIP
TEST_F(GpuVerdicts, AHostFunctionCountsBeforeOrAfterAKernel) {
  const auto pause = [](Stream stream) {
    GPU_CALL(
        LaunchHostFunc, stream,
        [](void* /*data*/) { std::this_thread::sleep_for(std::chrono::microseconds(500)); }, nullptr);
  };
  EXPECT_GT(time_of(time([&](Stream stream) { spin(stream, 10), pause(stream); })), 510);
  EXPECT_GT(time_of(time([&](Stream stream) { pause(stream), spin(stream, 10); })), 510);
}
#endif

#if !ASSAY_HIP && CUDART_VERSION >= 13000
TEST_F(GpuVerdicts, APrefetchCountsOnEitherStream) {
  constexpr std::size_t bytes = 32 << 20;  // over 400 us on any link to the host
  void* managed = nullptr;
  GPU_CALL(MallocManaged, &managed, bytes);
  const gpu::Handle<void*, cudaFree> owner(managed);
  const OwnStream other = private_stream();
  for (const Timer timer : {Timer::automatic, Timer::events}) {
    options.timer = timer;
    for (const auto& way : {std::pair(false, 0), {true, 0}, {true, 2}}) {
      const bool on_other_stream = way.first;
      const Record record = run([&](Case& c) {
        c.reset([&] { memset(managed, 1, bytes); });
        c.trials(5);
        c.measure([&] {
          spin(c.stream(), 10);
          GPU_CALL(MemPrefetchAsync, managed, bytes,
                   cudaMemLocation{cudaMemLocationTypeDevice, c.device().index}, 0,
                   on_other_stream ? other.get() : c.stream());
          // After this, the prefetch has always ended before the call returns.
          std::this_thread::sleep_for(std::chrono::milliseconds(way.second));
        });
      });
      EXPECT_GT(time_of(record), 200) << on_other_stream << way.second << verdict_of(record);
      EXPECT_EQ(warnings_of(record).find("another stream") != std::string::npos, on_other_stream);
    }
  }
}
#endif

TEST_F(GpuVerdicts, EventsCountOtherStreamsHoweverEarlyTheyEnd) {
  options.timer = Timer::events;
  const OwnStream other = private_stream();
  EXPECT_GT(time_of(time([&](Stream stream) { spin(other.get(), 25), spin(stream, 10); })), 25);
  const auto waits = [&](Stream stream) {
    spin(other.get(), 500);
    GPU_CALL(StreamSynchronize, other.get());
    spin(stream, 10);
  };
  EXPECT_GT(time_of(time(waits)), 510);
  const auto waits_for_all = [&](Stream stream) {
    spin(other.get(), 100);
    GPU_CALL(DeviceSynchronize);
    spin(stream, 10);
  };
  EXPECT_HAS(warnings_of(time(waits_for_all)), "another stream");

  // Each half fills the card, so the two take turns and the call's own stream ends last.
  const auto halves = [&](bool is_split) {
    return run([&](Case& c) {
      constexpr int half = 1 << 25;
      const auto x = c.input<float>(2 * std::size_t{half});
      const auto y = c.output<float>(2 * std::size_t{half});
      c.expect(y, x);
      c.measure([&] {
        copy_range<<<half / 256, 256, 0, is_split ? other.get() : c.stream()>>>(x.data(), y.data(), 0, half);
        copy_range<<<half / 256, 256, 0, c.stream()>>>(x.data(), y.data(), half, 2 * half);
      });
    });
  };
  const Record on_one_stream = halves(false);
  EXPECT_EQ(on_one_stream.warning("unheld"), nullptr);
  EXPECT_GT(time_of(halves(true)), 0.9 * time_of(on_one_stream));
}

TEST_F(GpuVerdicts, AGraphDoesNotDropAStreamThatWasNeverJoined) {
  options.graph = true;
  const OwnStream other = private_stream();
  const Record record = time([&](Stream stream) { spin(stream, 10), spin(other.get(), 500); });
  EXPECT_GT(time_of(record), 500) << verdict_of(record);
  EXPECT_NE(record.warning("no_graph"), nullptr);
}

TEST_F(GpuVerdicts, AGraphOfManySmallKernelsReadsAsItDoesByEvents) {
  options.graph = true;
  const auto many = [](Stream stream) {
    for (int i = 0; i < 300; ++i) spin(stream, 0);
  };
  const Record by_default = time(many);
  EXPECT_EQ(by_default.warning("no_graph"), nullptr);
  options.timer = Timer::events;
  EXPECT_NEAR(time_of(by_default) / time_of(time(many)), 1, 0.1);
}

TEST_F(GpuVerdicts, AnotherThreadsKernelsMarkTheTime) {
  if (time([](Stream stream) { spin(stream, 1); }).timer != "trace") GTEST_SKIP() << "there is no trace";
  std::atomic<bool> is_wanted{true};
  auto other = std::async(std::launch::async, [&] {
    const OwnStream stream = private_stream();
    while (is_wanted) {
      spin(stream.get(), 100);
      GPU_CALL(StreamSynchronize, stream.get());
    }
  });
  const Record record = time([](Stream stream) { spin(stream, 200); });
  options.timer = Timer::events;
  const Record by_events = time([](Stream stream) { spin(stream, 20); });
  is_wanted = false;
  other.get();
  EXPECT_TRUE(record.disturbed) << verdict_of(record) << time_of(record);
  EXPECT_TRUE(by_events.disturbed || time_of(by_events) < 27) << time_of(by_events);
  EXPECT_FALSE(time([](Stream stream) { spin(stream, 3000); }).disturbed);
}

}  // namespace
}  // namespace assay::test

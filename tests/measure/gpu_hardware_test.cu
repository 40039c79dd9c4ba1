// What the engine learns from the card and its tools: the cache, peaks, sensors and the trace.
#include "measure/gpu_timing_test.cuh"

namespace assay::test {
namespace {

constexpr std::size_t chase_steps = 1024;
constexpr std::size_t chase_stride = 256;

// Each load waits for the one before, so the time shows whether L2 or DRAM answered.
__global__ void chase(const unsigned* zeros, unsigned* result) {
  unsigned offset = 0;
  for (std::size_t step = 0; step < chase_steps; ++step) offset = zeros[step * chase_stride + offset];
  *result = offset;
}

class GpuCache : public EngineTest {
 protected:
  using Zeros = Buffer<unsigned>;

  Record time_chase(Cache cache, const std::function<void(Case&, const Zeros&)>& prepare = nullptr) const {
    return run([&](Case& c) {
      const auto zeros = c.scratch<unsigned>(chase_steps * chase_stride);
      const auto result = c.output<unsigned>(1);
      c.cache(cache);
      c.expect(result, 0);
      if (prepare) prepare(c, zeros);
      c.measure([&] { chase<<<1, 1, 0, c.stream()>>>(zeros.data(), result.data()); });
    });
  }

  double between_hot_and_cold() const {
    const double hot = time_of(time_chase(Cache::hot));
    const double cold = time_of(time_chase(Cache::cold));
    EXPECT_GT(cold, 1.2 * hot);
    return (hot + cold) / 2;
  }
};

TEST_F(GpuCache, ColdIsStillColdWhenTheResetPutsTheInputBackInL2) {
  const Record record = time_chase(Cache::cold, [](Case& c, const Zeros& zeros) {
    c.reset([&c, zeros] { chase<<<1, 1, 0, c.stream()>>>(zeros.data(), zeros.data()); });
  });
  EXPECT_GT(time_of(record), between_hot_and_cold()) << verdict_of(record);
}

using GpuHardware = EngineTest;

TEST_F(GpuHardware, RateAboveThePeakIsWarnedOf) {
  const double peak = gpu::survey().devices.front().peaks.bandwidth;
  if (peak == 0) GTEST_SKIP() << "this card's peak is not known";
  const auto warnings_at = [&](double share_of_peak) {
    return warnings_of(run([&](Case& c) {
      c.bytes(share_of_peak * peak * 1e9 * 100e-6);
      c.measure([&] { spin(c.stream(), 100); });
    }));
  };
  EXPECT_HAS(warnings_at(2), "above the hardware's peak");
  EXPECT_LACKS(warnings_at(0.5), "peak");
}

TEST_F(GpuHardware, SensorsFindTheCardAndGivePlausibleValues) {
  const auto device = gpu::open_device(0);
  if (device->sensors() == nullptr || !device->sensors()->read().temperature_celsius)
    GTEST_SKIP() << "no sensor answers here";
  const Record record = time([](Stream stream) { spin(stream, 100); });
  EXPECT_NEAR(record.value("temperature").value_or(0), 60, 55);
  EXPECT_NEAR(record.value("clock").value_or(0) / device->info().clock_mhz, 0.7, 0.4);
}

#if !ASSAY_HIP

TEST_F(GpuCache, ColdIsStillColdWhenTheInputIsPinnedInL2) {
  int most = 0;
  GPU_CALL(DeviceGetAttribute, &most, cudaDevAttrMaxPersistingL2CacheSize, 0);
  if (most == 0) GTEST_SKIP() << "this card cannot pin lines in L2";
  std::size_t earlier = 0;
  GPU_CALL(DeviceGetLimit, &earlier, cudaLimitPersistingL2CacheSize);
  const double threshold = between_hot_and_cold();

  const Record record = time_chase(Cache::cold, [&](Case& c, const Zeros& zeros) {
    GPU_CALL(DeviceSetLimit, cudaLimitPersistingL2CacheSize, most);
    cudaStreamAttrValue policy{};
    policy.accessPolicyWindow = {zeros.data(), zeros.bytes(), 1, cudaAccessPropertyPersisting,
                                 cudaAccessPropertyStreaming};
    GPU_CALL(StreamSetAttribute, c.stream(), cudaStreamAttributeAccessPolicyWindow, &policy);
  });
  GPU_CALL(DeviceSetLimit, cudaLimitPersistingL2CacheSize, earlier);
  EXPECT_GT(time_of(record), threshold) << verdict_of(record);
  EXPECT_HAS(warnings_of(record), "set to persist");
}

class GpuTrace : public EngineTest {
 protected:
  void SetUp() override {
    EngineTest::SetUp();
    if (IsSkipped()) return;
    try {
      gpu::open_device(0)->start_trace();
    } catch (const gpu::Unavailable& reason) {
      GTEST_SKIP() << "no trace: " << reason.what();
    }
  }
};

TEST_F(GpuTrace, AnotherTracerMeansEventsAndKeepsItsOwnRecords) {
  const auto call = [](Stream stream) { spin(stream, 100); };
  {
    const auto device = gpu::open_device(0);
    const auto other_tracer = device->start_trace();
    const Record record = time(call);
    EXPECT_EQ(record.timer, "events");
    EXPECT_NEAR(time_of(record), 100, 30) << verdict_of(record);
    EXPECT_HAS(warnings_of(record), "a profiler is using the trace");
    EXPECT_GT(other_tracer->take().size(), record.samples.size());
  }
  EXPECT_EQ(time(call).timer, "trace");
}

__global__ void copy_one_each(const int* from, int* to) {
  to[gpu::thread_index()] = from[gpu::thread_index()];
}

TEST_F(GpuTrace, ManyShortBlocksReadNoLongerThanByEitherTimer) {
  const auto time_by = [](Timer timer) {
    Options options;
    options.timer = timer;
    const auto copy = [](Case& c) {
      const auto from = c.input<int>(1 << 26);
      const auto to = c.output<int>(from.size());
      c.expect(to, from);
      c.measure([&] { copy_one_each<<<from.size() / 1024, 1024, 0, c.stream()>>>(from.data(), to.data()); });
    };
    const Record record = assay::run("copy", copy, {}, options);
    EXPECT_EQ(record.kernels.size(), timer == Timer::events ? 0U : 1U);
    return time_of(record);
  };
  EXPECT_LT(time_by(Timer::automatic), 1.03 * std::min(time_by(Timer::trace), time_by(Timer::events)));
}

TEST_F(GpuTrace, CopiesAndFillsAreTimed) {
  constexpr std::size_t bytes = std::size_t{256} << 20U;
  for (const bool copies : {false, true}) {
    const Record record = run([&](Case& c) {
      const auto from = c.scratch<std::uint8_t>(bytes);
      const auto to = c.output<std::uint8_t>(bytes);
      c.expect(to, 0);
      c.measure([&] {
        gpu::check(copies ? cudaMemcpyAsync(to.data(), from.data(), bytes, cudaMemcpyDefault, c.stream())
                          : cudaMemsetAsync(to.data(), 0, bytes, c.stream()),
                   "the transfer");
      });
    });
    EXPECT_GT(time_of(record), 10) << verdict_of(record);  // any less would be 27 TB/s
  }
}

// An index that is known only at run time keeps `own` in local memory.
__global__ void use_every_memory(const int* indices, float* result) {
  __shared__ float common[300];
  volatile float own[68];
  for (int i = 0; i < indices[63]; ++i) own[i] = static_cast<float>(indices[i]);
  own[indices[64]] = 1;
  common[threadIdx.x % 300] = own[indices[65]];
  __syncthreads();
  *result = common[indices[66]];
}

TEST_F(GpuTrace, KernelsFiguresAreTheRuntimesOwn) {
  cudaFuncAttributes attributes{};
  GPU_CALL(FuncGetAttributes, &attributes, use_every_memory);
  ASSERT_GT(attributes.localSizeBytes, 0U);
  const int most_threads = gpu::survey().devices.front().max_threads_per_multiprocessor;
  for (const std::array<int, 2> shape :
       {std::array{32, 0}, {256, 0}, {768, 0}, {128, 20'000}, {64, 45'000}}) {
    const int threads = shape[0];
    const int dynamic_bytes = shape[1];
    SCOPED_TRACE(formatted("{} threads, {} bytes", threads, dynamic_bytes));
    const Record record = run([&](Case& c) {
      const auto indices = c.scratch<int>(67);
      const auto result = c.output<float>(1);
      c.measure([&] {
        use_every_memory<<<dim3(3, 2), dim3(threads / 2, 2), dynamic_bytes, c.stream()>>>(indices.data(),
                                                                                          result.data());
      });
    });
    ASSERT_EQ(record.kernels.size(), 1U) << verdict_of(record);
    const Kernel& kernel = record.kernels.front();
    EXPECT_HAS(kernel.name, "use_every_memory(int const*, float*)");
    EXPECT_EQ(kernel.grid, (std::array{3, 2, 1}));
    EXPECT_EQ(kernel.block, (std::array{threads / 2, 2, 1}));
    EXPECT_EQ(kernel.registers, attributes.numRegs);
    EXPECT_EQ(kernel.shared_bytes, static_cast<int>(attributes.sharedSizeBytes) + dynamic_bytes);
    EXPECT_EQ(kernel.local_bytes, static_cast<int>(attributes.localSizeBytes));
    int blocks = 0;
    GPU_CALL(OccupancyMaxActiveBlocksPerMultiprocessor, &blocks, use_every_memory, threads, dynamic_bytes);
    EXPECT_DOUBLE_EQ(kernel.occupancy.value_or(0), static_cast<double>(blocks * threads) / most_threads);
  }
}

#endif

}  // namespace
}  // namespace assay::test

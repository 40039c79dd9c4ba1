// Counters on a real card. Where the driver forbids them, these tests are skipped.
#include <assay/assay.hpp>

#include "assay/run.hpp"
#include "measure/explain/readings.hpp"
#include "support/gpu_test.hpp"

namespace assay::test {
namespace {

constexpr unsigned side = 4096;
constexpr unsigned size = side * side;

__global__ void transpose(const float* x, float* y) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i % side * side + i / side] = x[i];
}

__global__ void increment(float* values) { values[blockIdx.x * blockDim.x + threadIdx.x] += 1; }

void transposing(Case& c) {
  const auto x = c.input<float>(size);
  const auto y = c.output<float>(size);
  c.measure([&] { transpose<<<size / 256, 256, 0, c.stream()>>>(x.data(), y.data()); });
}

class Counters : public GpuTest {
 protected:
  void SetUp() override {
    GpuTest::SetUp();
    if (IsSkipped()) return;
    options.explain = true;
    options.trials = 3;
    static const Profile first = profile_of(transposing);
    if (!first.unseen.empty()) GTEST_SKIP() << first.unseen.front().text;
  }

  Profile profile_of(const std::function<void(Case&)>& benchmark) {
    record = run("test", benchmark, {}, options);
    EXPECT_EQ(record.status, Status::ok) << record.message;
    return record.profile.value_or(Profile());
  }

  Options options;
  Record record;
};

TEST_F(Counters, AreExactWithOrWithoutAGraph) {
  for (const bool graph : {false, true}) {
    options.graph = graph;
    const Profile profile = profile_of(transposing);
    const measure::Readings readings(profile.kernels.at(0).counters);
    EXPECT_EQ(readings[gpu::counter::store_bytes], 4.0 * size);
    EXPECT_EQ(readings[gpu::counter::load_sectors], size / 8.0);
    EXPECT_NEAR(readings[gpu::counter::store_sectors], size, 0.02 * size);
    EXPECT_EQ(record.causes.at(0).code, "uncoalesced");
  }
}

TEST_F(Counters, SeeTheCacheAsTheTimedCallsDid) {
  constexpr unsigned few = 1U << 18U;
  const auto in_place = [](Case& c) {
    const auto values = c.inout<float>(few);
    c.measure([&] { increment<<<few / 256, 256, 0, c.stream()>>>(values.data()); });
  };
  EXPECT_NEAR(profile_of(in_place).bytes.value_or(0), 4.0 * few, 1.0 * few);
  options.cache = Cache::hot;
  EXPECT_LT(profile_of(in_place).bytes.value_or(4.0 * few), 1.0 * few);
}

TEST_F(Counters, AreNotTriedInAUsersOwnGraph) {
  const Profile profile = profile_of([](Case& c) {
    const auto values = c.inout<float>(size);
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t instance = nullptr;
    ASSERT_EQ(cudaStreamBeginCapture(c.stream(), cudaStreamCaptureModeThreadLocal), cudaSuccess);
    increment<<<size / 256, 256, 0, c.stream()>>>(values.data());
    ASSERT_EQ(cudaStreamEndCapture(c.stream(), &graph), cudaSuccess);
    ASSERT_EQ(cudaGraphInstantiateWithFlags(&instance, graph, 0), cudaSuccess);
    c.measure([&] { EXPECT_EQ(cudaGraphLaunch(instance, c.stream()), cudaSuccess); });
    EXPECT_EQ(cudaGraphExecDestroy(instance), cudaSuccess);
    EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
  });
  EXPECT_EQ(profile.unseen.at(0).code, "no_counters");
  EXPECT_EQ(profile.kernels.size(), 1U);
}

TEST_F(Counters, WorkAgainAfterACallHasThrownUnderThem) {
  int calls = 0;
  int last_call = -1;
  const auto benchmark = [&](Case& c) {
    const auto values = c.inout<float>(size);
    c.measure([&] {
      increment<<<size / 256, 256, 0, c.stream()>>>(values.data());
      if (++calls == last_call) throw std::runtime_error("on purpose");
    });
  };
  options.timer = Timer::events;
  profile_of(benchmark);
  last_call = std::exchange(calls, 0) - 4;
  EXPECT_EQ(run("test", benchmark, {}, options).message, "on purpose");
  EXPECT_TRUE(profile_of(transposing).unseen.empty());
}

}  // namespace
}  // namespace assay::test

// Verification on a real GPU.
#include <cmath>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "gpu/allocation.hpp"
#include "gpu/half.cuh"
#include "gpu/platform.hpp"
#include "measure/gpu_timing_test.cuh"
#include "verify/trial.hpp"

namespace assay::test {
namespace {

constexpr int width = 100;
constexpr int rows = 64;

template <class T>
__global__ void rms_norm(const T* x, T* y, float eps) {
  const int first = static_cast<int>(threadIdx.x) * width;
  float squares = 0;
  for (int i = first; i < first + width; ++i) squares += static_cast<float>(x[i]) * static_cast<float>(x[i]);
  for (int i = first; i < first + width; ++i)
    y[i] = static_cast<T>(static_cast<float>(x[i]) * rsqrtf(squares / width + eps));
}

const auto reference = [](auto x) {
  using T = typename decltype(x)::value_type;
  for (int first = 0; first < rows * width; first += width) {
    T squares = 0;
    for (int i = first; i < first + width; ++i) squares += x[i] * x[i];
    for (int i = first; i < first + width; ++i) x[i] /= std::sqrt(squares / width + static_cast<T>(1e-6));
  }
  return x;
};

template <class T>
std::function<void(Case&)> with_eps(float eps) {
  return [eps](Case& c) {
    const auto x = c.input<T>(std::size_t{rows} * width);
    const auto y = c.output<T>(x.size());
    c.verify(y, reference, x);
    c.measure([&] { rms_norm<<<1, rows, 0, c.stream()>>>(x.data(), y.data(), eps); });
  };
}

using GpuVerify = EngineTest;

TEST_F(GpuVerify, AKernelIsJudgedWithNoTolerance) {
  EXPECT_EQ(verdict_of(run(with_eps<float>(1e-6F))), "ok");
  EXPECT_EQ(verdict_of(run(with_eps<__half>(1e-6F))), "ok");
  EXPECT_HAS(verdict_of(run(with_eps<__half>(0))), "on small inputs");
}

TEST_F(GpuVerify, StatisticsAreThoseOfTheHost) {
  constexpr std::size_t size = 300007;
  std::vector<double> truth(size);
  std::vector<float> baseline(size);
  for (std::size_t i = 0; i < size; ++i)
    baseline[i] = static_cast<float>(truth[i] = std::sin(static_cast<double>(i)));
  std::vector<float> got = baseline;
  got[1234] += 1e-3F;
  got[size - 1] = NAN;

  const auto device = gpu::open_device(0);
  std::vector<gpu::Owned<>> copies;
  const auto on_device = [&](const auto& values) {
    const std::size_t bytes = values.size() * sizeof values[0];
    void* copy = copies.emplace_back(gpu::allocate(device->memory(), bytes)).get();
    device->memory().upload(copy, values.data(), bytes);
    return static_cast<decltype(values.data())>(copy);
  };
  const Format f32 = format_of(Element::f32);
  const NoisyComparison expected =
      verify::Output{"", {size}, {got.data(), baseline.data(), truth.data(), nullptr, size, f32, 24}, nullptr}
          .compare();
  const NoisyComparison found = device->memory().compare(
      NoisyArrays{on_device(got), on_device(baseline), on_device(truth), nullptr, size, f32, 24});
  EXPECT_EQ(found.judged, size - 1);
  EXPECT_EQ(found.misplaced.first, size - 1);
  EXPECT_EQ(found.got.greatest.index, 1234U);
  EXPECT_NEAR(found.got.squares / expected.got.squares, 1, 1e-9);
  EXPECT_NEAR(found.baseline.squares / expected.baseline.squares, 1, 1e-9);
}

TEST_F(GpuVerify, DrawsAreThoseOfTheHost) {
  constexpr std::size_t size = std::size_t{rows} * width;
  std::vector<float> given(size);
  for (std::size_t i = 0; i < size; ++i) given[i] = i % 3 == 0 ? 0 : std::sin(static_cast<float>(i));
  const std::vector<std::int32_t> chosen(rows, 7);
  using Role = verify::Input::Role;
  const verify::Input labels(chosen.data(), format_of(Element::i32), {rows}, Role::data);
  verify::Input input(given.data(), format_of(Element::f32), {rows, width}, Role::data);
  input.find_labels(labels);

  const auto device = gpu::open_device(0);
  gpu::Memory& memory = device->memory();
  const auto values = gpu::allocate<float>(memory, size);
  for (int kind = 0; kind < distribution_count; ++kind) {
    const verify::Draw draw{static_cast<Distribution>(kind), 5};
    std::vector<float> expected(size);
    std::vector<float> found(size);
    input.fill(draw, 0, expected.data());
    memory.upload(values.get(), given.data(), size * sizeof(float));
    input.fill(draw, 0, values.get(), &memory);
    memory.download(found.data(), values.get(), size * sizeof(float));
    for (std::size_t i = 0; i < size; ++i) ASSERT_FLOAT_EQ(found[i], expected[i]) << draw.text() << ", " << i;
  }
}

}  // namespace
}  // namespace assay::test

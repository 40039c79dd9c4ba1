// Kernels that do SLOWER_PERCENT more work than they declare, for `assay compare` to catch.
#include <assay/assay.hpp>

#include <cstdlib>

namespace {

constexpr int block_size = 256;

std::size_t slowed(std::size_t work) {
  const char* percent = std::getenv("SLOWER_PERCENT");
  return work + work * (percent == nullptr ? 0 : std::strtoul(percent, nullptr, 10)) / 100;
}

// Each step halves the distance to 2, which a float soon reaches.
__global__ void converge(float* results, int steps, float half) {
  float x = static_cast<float>(threadIdx.x);
  for (int step = 0; step < steps; ++step) x = fmaf(x, half, 1);
  results[blockIdx.x * blockDim.x + threadIdx.x] = rintf(x);
}

// Past the end it starts again, where the cache no longer holds the data.
__global__ void copy_around(const float4* from, float4* to, std::size_t size, std::size_t work) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < work) to[i < size ? i : i - size] = from[i < size ? i : i - size];
}

void arithmetic(assay::Case& c) {
  const int blocks = 4 * c.device().multiprocessors;
  const auto results = c.output<float>(std::size_t{block_size} * blocks);
  const auto steps = static_cast<int>(slowed(c.get<std::size_t>("steps")));
  c.expect(results, 2.0F);
  c.measure([&] { converge<<<blocks, block_size, 0, c.stream()>>>(results.data(), steps, 0.5F); });
}

void memory(assay::Case& c) {
  constexpr std::size_t size = std::size_t{1} << 24U;
  const auto from = c.input<float>(4 * size);
  const auto to = c.output<float>(4 * size);
  const std::size_t work = slowed(size);
  c.expect(to, from);
  c.measure([&] {
    copy_around<<<(work + block_size - 1) / block_size, block_size, 0, c.stream()>>>(
        reinterpret_cast<const float4*>(from.data()), reinterpret_cast<float4*>(to.data()), size, work);
  });
}

ASSAY_BENCH(arithmetic).axis("steps", {5120, 51'200, 512'000});
ASSAY_BENCH(memory);

}  // namespace

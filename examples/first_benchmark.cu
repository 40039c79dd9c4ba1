#include <assay/assay.hpp>

__global__ void scale_kernel(const float* x, float* y, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) y[i] = 2 * x[i];
}

void scale(assay::Case& c) {
  const auto n = c.get<size_t>("n");
  auto x = c.input<float>(n);   // seeded random values, counted as bytes read
  auto y = c.output<float>(n);  // poisoned before each check, counted as bytes written
  auto doubled = x.host();
  for (float& value : doubled) value *= 2;
  c.expect(y, doubled);
  c.measure([&] { scale_kernel<<<(n + 255) / 256, 256, 0, c.stream()>>>(x.data(), y.data(), n); });
}
ASSAY_BENCH(scale).axis("n", {1 << 20, 1 << 26});

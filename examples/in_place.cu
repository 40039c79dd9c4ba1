// Kernels that change their own input must start every call from the same state.
#include <assay/assay.hpp>

constexpr unsigned size = 1 << 24;
constexpr unsigned block = 256;

__global__ void negate_kernel(float* values) { values[blockIdx.x * block + threadIdx.x] *= -1; }

// An inout is restored before every call, and its host() stays the original.
void negate(assay::Case& c) {
  auto values = c.inout<float>(size);
  auto negated = values.host();
  for (float& value : negated) value = -value;
  c.expect(values, negated);
  c.measure([&] { negate_kernel<<<size / block, block, 0, c.stream()>>>(values.data()); });
}
ASSAY_BENCH(negate);

__global__ void clear_kernel(unsigned* bins) { bins[threadIdx.x] = 0; }

__global__ void histogram_kernel(const unsigned char* bytes, unsigned* bins) {
  atomicAdd(&bins[bytes[blockIdx.x * block + threadIdx.x]], 1U);
}

// A reset is any other untimed step before each call.
void histogram(assay::Case& c) {
  auto bytes = c.input<unsigned char>(size);
  auto bins = c.output<unsigned>(256);
  std::vector<unsigned> counts(bins.size());
  for (const unsigned char byte : bytes.host()) ++counts[byte];
  c.expect(bins, counts);
  c.reset([&] { clear_kernel<<<1, 256, 0, c.stream()>>>(bins.data()); });
  c.items(size, "values");
  c.measure([&] { histogram_kernel<<<size / block, block, 0, c.stream()>>>(bytes.data(), bins.data()); });
}
ASSAY_BENCH(histogram);

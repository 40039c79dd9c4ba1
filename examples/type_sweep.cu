// One benchmark for several types and sizes. Try: --axis type=f32,f64 --axis n=2^16,2^26
#include <assay/assay.hpp>

#include <cstdint>

template <class T>
__global__ void reverse_kernel(const T* x, T* y, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[n - 1 - i];
}

template <class T>
void reverse(assay::Case& c) {
  const auto n = c.get<size_t>("n");
  if (3 * n * sizeof(T) > c.free_memory()) c.skip("the arrays do not fit");
  auto x = c.input<T>(n);
  auto y = c.output<T>(n);
  c.expect(y, std::vector<T>(x.host().rbegin(), x.host().rend()));
  c.measure([&] { reverse_kernel<<<(n + 255) / 256, 256, 0, c.stream()>>>(x.data(), y.data(), n); });
}
ASSAY_BENCH_TYPES(reverse, std::uint8_t, std::int32_t, float, double)
    .axis("n", assay::powers_of_two(16, 24, 4));

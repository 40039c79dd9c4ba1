// A fast kernel that is allowed to be a little wrong, held to a reference in double.
#include <assay/assay.hpp>

#include <cmath>

constexpr unsigned size = 1 << 22;
constexpr unsigned block = 256;

__global__ void sigmoid_kernel(const float* x, float* y, bool fast) {
  const unsigned i = blockIdx.x * block + threadIdx.x;
  y[i] = fast ? __fdividef(1, 1 + __expf(-x[i])) : 1 / (1 + expf(-x[i]));
}

void sigmoid(assay::Case& c) {
  const bool fast = c.get<bool>("fast");
  auto x = c.input<float>(size, {-10, 10});
  auto y = c.output<float>(size);
  const auto reference = [&] {
    std::vector<double> exact(size);
    for (unsigned i = 0; i < size; ++i) exact[i] = 1 / (1 + std::exp(-double{x.host()[i]}));
    return exact;
  };
  c.expect(y, reference, fast ? assay::relative(2e-6) + assay::normwise(2e-7) : assay::ulps(4));
  c.measure([&] { sigmoid_kernel<<<size / block, block, 0, c.stream()>>>(x.data(), y.data(), fast); });
}
ASSAY_BENCH(sigmoid).axis("fast", {false, true});

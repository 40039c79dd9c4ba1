// The product of two square matrices in three ways: one thread an element, tiled, and by cuBLAS. At the
// default size it fills a large card several times over, and is bound by arithmetic.
#include <limits>
#include <type_traits>

#include "assay/assay.hpp"
#include "assay/record.hpp"
#include "suite/common/drift.hpp"
#include "suite/common/plain_product.cuh"
#include "suite/compute/tiled_gemm.cuh"
#include "suite/config.hpp"
#include "suite/cuda/cublas.hpp"

#if !ASSAY_HIP
#include "suite/compute/tensor_dgemm.cuh"
#endif

namespace assay::suite {
namespace {

constexpr int patch = 16;

struct FloatTiling : GemmTiling<float, 128, 256, 8, 8, 16, 1> {};
struct DoubleTiling : GemmTiling<double, 128, 128, 8, 8, 8, 1> {};

template <class T>
__global__ void naive_gemm(const T* a, const T* b, T* product, int n) {
  const std::size_t row = blockIdx.y * patch + threadIdx.y;
  const std::size_t column = blockIdx.x * patch + threadIdx.x;
  T sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[static_cast<std::size_t>(k) * n + column];
  product[row * n + column] = sum;
}

template <class Tiling, class T>
void measure_tiled(Case& c, const T* a, const T* b, T* product, int n) {
  const double flops = 2.0 * n * n * n;
  const Peaks& peaks = c.device().peaks;
#if !ASSAY_HIP
  if constexpr (std::is_same_v<T, double>) {
    if (peaks.matrix_f64 > peaks.f64 &&
        gpu::compiled_architecture(dgemm::multiply) >= dgemm::least_architecture) {
      GPU_CALL(FuncSetAttribute, dgemm::multiply, cudaFuncAttributeMaxDynamicSharedMemorySize,
               dgemm::shared_bytes);
      c.flops(flops, peaks.matrix_f64);
      c.drift(5, tensor_drift.reason);
      c.metric("instruction", "mma");
      const dim3 tiles(n / dgemm::tile_rows, n / dgemm::tile_columns);
      c.measure([&] {
        dgemm::multiply<<<tiles, dgemm::block_size, dgemm::shared_bytes, c.stream()>>>(a, b, product, n);
      });
      return;
    }
  }
#endif
  c.flops(flops, std::is_same_v<T, float> ? peaks.f32 : peaks.f64);
  const dim3 tiles(n / Tiling::columns, n / Tiling::rows);
  c.measure([&] { tiled_gemm<Tiling><<<tiles, Tiling::threads, 0, c.stream()>>>(a, b, product, n); });
}

template <class T>
void matrix_operations(Case& c) {
  constexpr bool is_float = std::is_same_v<T, float>;
  using Tiling = std::conditional_t<is_float, FloatTiling, DoubleTiling>;
  const auto n = static_cast<int>(config().matrix_size);
  const std::size_t size = static_cast<std::size_t>(n) * n;
  const dim3 patches(n / patch, n / patch);

  const auto a = c.input<T>(size);
  const auto b = c.input<T>(size);
  const auto product = c.output<T>(size);
  const auto expected = c.scratch<double>(size);
  multiply_plainly<double, Stored::by_rows>(a.data(), b.data(), expected.data(), {1, n, n, n}, c.stream());
  gpu::check_launch();
  // n roundings of sums near sqrt(n) make a random walk. This is too tight for TF32 to pass as f32.
  c.expect(product, expected, absolute(4.0 * n * std::numeric_limits<T>::epsilon()));

  const auto variant = c.get<std::string>("variant");
  // cuBLAS runs f64 on the tensor cores where there are any, so the ordinary peak is no limit to it.
  const double f64_peak =
      std::max(c.device().peaks.f64, variant == "cublas" ? c.device().peaks.matrix_f64 : 0);
  c.flops(2.0 * n * n * n, is_float ? c.device().peaks.f32 : f64_peak);
  c.bytes(0);
  c.metric("size", n);
  if (!is_float && variant == "naive") dram_drift(5).declare(c);
  if (!is_float && variant == "cublas") c.drift(5, tensor_drift.reason);
  // Calls are long and steady, so a few tell the time.
  c.trials(variant == "naive" ? 2 : 5);
  if (variant == "naive") {
    c.measure([&] {
      naive_gemm<<<patches, dim3(patch, patch), 0, c.stream()>>>(a.data(), b.data(), product.data(), n);
    });
  } else if (variant == "tiled") {
    measure_tiled<Tiling>(c, a.data(), b.data(), product.data(), n);
  } else {
#if ASSAY_HIP
    c.skip("cuBLAS needs CUDA");
#else
    const Cublas blas(c);
    c.measure([&] { blas.multiply(a.data(), b.data(), product.data(), n); });
#endif
  }
}

ASSAY_BENCH_TYPES(matrix_operations, float, double)
    .name("MatrixOperations")
    .order(7)
    .weight(0.8)
    .choices("variant", {"naive", "tiled", "cublas"})
    .headline({50, "FP32 GEMM", "flops", Subsystem::cores}, {{"type", "f32"}})
    .headline({60, "FP64 GEMM", "flops", Subsystem::cores}, {{"type", "f64"}});

}  // namespace
}  // namespace assay::suite

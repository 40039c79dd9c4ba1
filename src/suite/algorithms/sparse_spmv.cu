// A sparse matrix in compressed rows times a vector, by our own kernel and by cuSPARSE or rocSPARSE. The
// matrix is far larger than the L2 cache. A banded one streams; a power-law one has uneven rows and scattered
// columns.
#include <cstdint>
#include <string>

#include "assay/assay.hpp"
#include "suite/algorithms/device_sum.cuh"
#include "suite/common/drift.hpp"
#include "suite/common/launch.cuh"
#include "suite/common/sizing.hpp"
#include "suite/common/sparse_pattern.hpp"
#include "suite/cuda/cusparse.hpp"
#include "suite/hip/rocsparse.hpp"

namespace assay::suite {
namespace {

using gpu::thread_count;
using gpu::thread_index;

constexpr std::size_t default_rows = std::size_t{1} << 21U;
constexpr int mean_row_length = 64;
constexpr std::size_t bytes_an_entry = sizeof(int) + sizeof(float);
constexpr int block_size = 256;
constexpr int lanes_a_row = 16;
constexpr int loads_in_flight = 4;

__global__ void __launch_bounds__(block_size)
    multiply(SparsePattern pattern, const float* __restrict__ values, const float* __restrict__ x,
             float* __restrict__ y) {
  const auto row = static_cast<int>(thread_index() / lanes_a_row);
  const int lane = threadIdx.x % lanes_a_row;
  // Threads past the last row get an empty one, since the shuffles need them.
  const int first = pattern.offsets[min(row, pattern.rows)];
  const int end = pattern.offsets[min(row + 1, pattern.rows)];
  float sum = 0;
  for (int next = first + lane; next < end; next += loads_in_flight * lanes_a_row) {
    int column[loads_in_flight];
    float value[loads_in_flight];
    for (int i = 0; i < loads_in_flight; ++i) {
      const int entry = next + i * lanes_a_row;
      column[i] = entry < end ? pattern.columns[entry] : 0;
      value[i] = entry < end ? values[entry] : 0;
    }
    for (int i = 0; i < loads_in_flight; ++i) sum += value[i] * x[column[i]];
  }
  for (int lanes = lanes_a_row / 2; lanes > 0; lanes /= 2) sum += gpu::from_lane_xor(sum, lanes);
  if (lane == 0 && row < pattern.rows) y[row] = sum;
}

struct RowSum {
  double exact;
  double allowed_error;
};

// In any order of addition, a term is rounded at most once for each entry of its row. Terms of random signs
// cancel, so a long row stays far within the bound for 16.
__global__ void reference_product(SparsePattern pattern, const float* values, const float* x, RowSum* sums) {
  for (auto row = static_cast<int>(thread_index()); row < pattern.rows;
       row += static_cast<int>(thread_count())) {
    double sum = 0;
    double magnitudes = 0;
    for (int entry = pattern.offsets[row]; entry < pattern.offsets[row + 1]; ++entry) {
      const double term = double{values[entry]} * x[pattern.columns[entry]];
      sum += term;
      magnitudes += fabs(term);
    }
    sums[row] = {sum, 16 * 0x1p-24 * magnitudes};
  }
}

struct IsWrongRow {
  const float* y;
  const RowSum* sums;
  __device__ bool operator()(std::size_t row) const {
    return !(fabs(y[row] - sums[row].exact) <= sums[row].allowed_error);
  }
};

void sparse_spmv(Case& c) {
  const std::size_t rows = problem_size(c, default_rows, mean_row_length * bytes_an_entry);
  const SparsePattern pattern = c.get<std::string>("matrix") == "banded"
                                    ? banded_pattern(c, rows, mean_row_length)
                                    : power_law_pattern(c, rows, mean_row_length);
  const float* values = c.input<float>(pattern.entries).data();
  const float* x = c.input<float>(rows).data();
  const auto y = c.output<float>(rows);
  const auto expected = c.scratch<RowSum>(rows);
  launch_plainly(c, reference_product, pattern, values, x, expected.data());
  c.check([&] {
    const std::uint64_t wrong = device_sum(c, rows, IsWrongRow{y.data(), expected.data()});
    return wrong == 0 ? ""
                      : std::to_string(wrong) + " rows are further from their sums than rounding explains";
  });

  c.reads(static_cast<double>(pattern.entries * sizeof(int)));  // the columns, which are no input buffer
  c.items(pattern.entries, "entries");
  if (c.get<std::string>("variant") == "own") {
    const auto blocks = static_cast<unsigned>(gpu::divide_up<std::size_t>(rows * lanes_a_row, block_size));
    c.measure([&] { multiply<<<blocks, block_size, 0, c.stream()>>>(pattern, values, x, y.data()); });
  } else {
    if (c.get<std::string>("matrix") == "banded") dram_drift(4).declare(c);
#if ASSAY_HIP && !defined(ASSAY_HAS_ROCSPARSE)
    c.skip("built without rocSPARSE");
#else
    const GPU_EITHER(CusparseProduct, RocsparseProduct) product(c, pattern, values, x, y.data());
    c.measure([&] { product.multiply(); });
#endif
  }
}

ASSAY_BENCH(sparse_spmv)
    .name("SparseSpMV")
    .order(13)
    .weight(0.7)
    .choices("matrix", {"banded", "power-law"})
    .choices("variant", {"own", GPU_EITHER("cusparse", "rocsparse")});

}  // namespace
}  // namespace assay::suite

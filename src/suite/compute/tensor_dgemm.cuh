// A product of f64 matrices on the tensor cores, for sm_80 and later. Each block makes one tile, and each
// warp 64 by 32 of it. Slabs along the shared dimension come into shared memory some steps before they are
// needed.
#pragma once

#include <cstddef>

#include "gpu/kernel.cuh"
#include "suite/common/async_copy.cuh"

namespace assay::suite::dgemm {

constexpr int least_architecture = 80;
constexpr int tile_rows = 128;
constexpr int tile_columns = 64;
constexpr int depth = 16;
constexpr int stages = 3;
constexpr int block_size = tile_rows * tile_columns / 64;

// The padding puts the 4 by 4 elements that half a warp reads in different banks.
struct alignas(16) Slab {
  double a[tile_rows][depth + 4];
  double b[depth][tile_columns + 4];
};
constexpr int shared_bytes = stages * sizeof(Slab);

#if __CUDA_ARCH__ >= 800

// The block starts to copy the corner of a matrix with rows of `n` elements.
template <int Rows, int PaddedColumns>
__device__ void start_fetching(double (&to)[Rows][PaddedColumns], const double* from, int n) {
  constexpr int threads_a_row = (PaddedColumns - 4) / 2;
  const unsigned row = threadIdx.x / threads_a_row;
  const unsigned column = threadIdx.x % threads_a_row * 2;
#pragma unroll
  for (int i = 0; i < Rows; i += block_size / threads_a_row)
    start_copy(&to[row + i][column], from + (row * n + column) + static_cast<std::size_t>(i) * n);
}

// One warp adds 16 by 4 of A times 4 by 8 of B to its sums. Before Hopper, that takes two instructions.
__device__ inline void mma(double (&sums)[4], double upper, double lower, double b) {
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12000
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(upper), "d"(lower), "d"(b));
#else
#pragma unroll
  for (int i = 0; i < 4; i += 2) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(sums[i]), "+d"(sums[i + 1])
        : "d"(i == 0 ? upper : lower), "d"(b));
  }
#endif
}

// Of each 8 by 4 piece of an operand, a lane holds the element in line `lane / 4` at depth `lane % 4`.
__device__ inline void multiply_slab(const Slab& slab, unsigned row, unsigned column,
                                     double (&sums)[4][4][4]) {
#pragma unroll
  for (int step = 0; step < depth; step += 4) {
    const unsigned k = step + threadIdx.x % 4;
    double b[4];
#pragma unroll
    for (int across = 0; across < 4; ++across) b[across] = slab.b[k][column + across * 8];
#pragma unroll
    for (int i = 0; i < 16; ++i)
      mma(sums[i / 4][i % 4], slab.a[row + i / 4 * 16][k], slab.a[row + i / 4 * 16 + 8][k], b[i % 4]);
  }
}

#endif

// Square, row-major matrices whose side is a multiple of 128. The grid is rows by columns of tiles.
static __global__ void __launch_bounds__(block_size, 256 / block_size)
    multiply([[maybe_unused]] const double* a, [[maybe_unused]] const double* b,
             [[maybe_unused]] double* product, [[maybe_unused]] int n) {
#if __CUDA_ARCH__ >= 800
  extern __shared__ Slab slabs[];
  const std::size_t first_row = blockIdx.x * tile_rows;
  const unsigned first_column = blockIdx.y * tile_columns;
  const auto fetch = [&](int slab) {
    const std::size_t k =
        min(slab * depth, n - depth);  // fetching the last slab again is cheaper than a branch
    start_fetching(slabs[slab % stages].a, a + first_row * n + k, n);
    start_fetching(slabs[slab % stages].b, b + k * n + first_column, n);
    end_copy_group();
  };
  const unsigned warp_row = threadIdx.x / 32 % 2 * 64;
  const unsigned warp_column = threadIdx.x / 64 * 32;
  const unsigned line = threadIdx.x % 32 / 4;

  double sums[4][4][4] = {};
  for (int slab = 0; slab < stages - 1; ++slab) fetch(slab);
#pragma unroll 1
  for (int slab = 0; slab < n / depth; ++slab) {
    wait_for_copy_groups<stages - 2>();
    __syncthreads();  // this slab is here, and every warp is done with the last
    multiply_slab(slabs[slab % stages], warp_row + line, warp_column + line, sums);
    fetch(slab + stages - 1);
  }

  wait_for_copy_groups<0>();
  double* own =
      product + (first_row + warp_row + line) * n + first_column + warp_column + threadIdx.x % 4 * 2;
#pragma unroll
  for (int i = 0; i < 32; ++i) {
    const double* pair = &sums[i / 8][i % 4][i / 4 % 2 * 2];
    *reinterpret_cast<double2*>(own + (i / 4 * 8 * n + i % 4 * 8)) = {pair[0], pair[1]};
  }
#endif
}

}  // namespace assay::suite::dgemm

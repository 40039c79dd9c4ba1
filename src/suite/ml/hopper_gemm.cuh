// A bf16 matrix product for Hopper. The blocks stay resident and walk through the tiles of the product. Two
// blocks, one above the other, form a cluster: each fetches half of the B that they share and multicasts it.
#pragma once

#include <cuda_bf16.h>

#include <cstdint>

#include "suite/ml/warp_specialized.cuh"

#if ASSAY_HAS_TMA

namespace assay::suite::hopper::gemm {

constexpr int tile_rows = 128;
constexpr int tile_columns = 256;
constexpr int cluster_size = 2;
constexpr int cluster_side = 256;  // of the square that a cluster makes
constexpr unsigned panel_bytes = tile_rows * tensor::line_bytes;
// A stage has 64 steps along the shared dimension: one panel of A, and two of B.
using Slabs = Ring<4, 3 * panel_bytes, cluster_size>;
constexpr int shared_bytes = Slabs::bytes + Writer::bytes;

struct Place {
  int row;
  int column;
};

// Calls `work` for each tile of this block. The clusters go down bands of eight squares, so that those which
// run together share their rows and columns in the L2 cache.
template <class Work>
__device__ void for_each_tile(int n, Work work) {
  constexpr int band = 8;
  const int side = n / cluster_side;
  const int own_row = static_cast<int>(blockIdx.x) % cluster_size * tile_rows;
  const int clusters = static_cast<int>(gridDim.x) / cluster_size;
  for (int square = static_cast<int>(blockIdx.x) / cluster_size; square < side * side; square += clusters) {
    const int first = square / (band * side) * band;
    const int width = min(band, side - first);
    const int in_band = square - first * side;
    work(Place{in_band / width * cluster_side + own_row, (first + in_band % width) * cluster_side});
  }
}

// Four warps start to add 64 by 16 of A times 16 by 256 of B to their sums, or to replace the sums.
__device__ inline void wgmma(float (&sums)[32][4], std::uint64_t a, std::uint64_t b, bool add) {
  // clang-format off
#define ASSAY_FOUR(i) "+f"(sums[i][0]), "+f"(sums[i][1]), "+f"(sums[i][2]), "+f"(sums[i][3])
#define ASSAY_SIXTEEN(i) ASSAY_FOUR(i), ASSAY_FOUR((i) + 1), ASSAY_FOUR((i) + 2), ASSAY_FOUR((i) + 3)
  asm volatile(
      "{ .reg .pred add; setp.ne.b32 add, %130, 0; wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 "
      "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
      "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
      "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
      "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, "
      "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, "
      "%80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, "
      "%96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, "
      "%112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127}, "
      "%128, %129, add, 1, 1, 0, 0; }"
      : ASSAY_SIXTEEN(0), ASSAY_SIXTEEN(4), ASSAY_SIXTEEN(8), ASSAY_SIXTEEN(12),
        ASSAY_SIXTEEN(16), ASSAY_SIXTEEN(20), ASSAY_SIXTEEN(24), ASSAY_SIXTEEN(28)
      : "l"(a), "l"(b), "r"(static_cast<int>(add)));
#undef ASSAY_SIXTEEN
#undef ASSAY_FOUR
  // clang-format on
}

__device__ inline void produce(Slabs& slabs, const CUtensorMap& a, const CUtensorMap& b, int n) {
  const int half = static_cast<int>(blockIdx.x) % cluster_size;
  for_each_tile(n, [&](Place tile) {
    for (int k = 0; k < n; k += box_columns) {
      const auto [buffer, full] = slabs.next_to_fill();
      start_loading(buffer, a, tile.row, k, full);
      start_loading<cluster_size>(buffer + (1 + half) * panel_bytes, b, tile.column + half * tile_rows, k,
                                  full);
    }
  });
  slabs.drain();
}

// Each warp has 16 rows of the tile. It writes one tile's results while the tensor cores begin on the next.
__device__ inline void consume(Slabs& slabs, const Writer& writer, int warp, int n) {
  constexpr int boxes = tile_columns / box_columns;
  const unsigned own_rows = warp / 4 * panel_bytes / 2;
  float sums[32][4] = {};
  std::uint32_t results[16][4] = {};
  Place finished{-1, 0};
  Slabs::Stage last{};
  const auto multiply_slab = [&](bool is_first) {
    const Slabs::Stage slab = slabs.next_to_read();
    start_wgmmas(sums, [&] {
#pragma unroll
      for (int slice = 0; slice < 4; ++slice) {
        wgmma(sums, advanced(tensor::describe(slab.buffer + own_rows), 32 * slice),
              advanced(tensor::describe(slab.buffer + panel_bytes), 32 * slice), !is_first || slice > 0);
      }
    });
    wait_for_wgmmas<1>();
    if (!is_first) last.release();
    last = slab;
  };
  const auto write = [&](int box) {
    if (finished.row >= 0)
      writer.write(results, box, finished.row + warp * tensor::warp_rows, finished.column);
  };

  for_each_tile(n, [&](Place tile) {
#pragma unroll
    for (int box = 0; box < boxes; ++box) {
      multiply_slab(box == 0);
      write(box);
    }
#pragma unroll 1
    for (int slab = boxes; slab < n / box_columns; ++slab) multiply_slab(false);
    wait_for_wgmmas<0>();
    tensor::pin(sums);
    last.release();
#pragma unroll
    for (int i = 0; i < 64; ++i) {
      results[i / 4][i % 4] = gpu::bit_cast<std::uint32_t>(
          __floats2bfloat162_rn(sums[i / 2][i % 2 * 2], sums[i / 2][i % 2 * 2 + 1]));
    }
    finished = tile;
  });
#pragma unroll
  for (int box = 0; box < boxes; ++box) write(box);
  wait_for_stores<0>();
}

// The matrices are square, with a side that is a multiple of 256. B is stored by columns. The maps of A and B
// have boxes of `tile_rows` rows, and that of the product has boxes of 16.
static __global__ void __launch_bounds__(block_size, 1)
    multiply(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
             const __grid_constant__ CUtensorMap product, int n) {
  if constexpr (tensor::has_wgmma) {
    Slabs slabs(shared_memory());
    specialize_warps(
        [&] { produce(slabs, a, b, n); },
        [&](int warp) { consume(slabs, Writer(product, shared_memory() + Slabs::bytes, warp), warp, n); });
  }
}

}  // namespace assay::suite::hopper::gemm

#endif

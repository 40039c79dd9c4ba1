// One step of diffusion by star stencils of 7 and 25 points, on a grid far larger than the L2 cache. Bytes
// count each cell once in and once out, however often the caches serve it.
#include <vector>

#include "assay/assay.hpp"
#include "suite/common/async_copy.cuh"
#include "suite/common/drift.hpp"
#include "suite/common/launch.cuh"
#include "suite/common/packet.cuh"
#include "suite/stencils/grid.hpp"

namespace assay::suite {
namespace {

constexpr int lanes = Packet<float>::size;

// A star stencil's weights, by their distance from the centre.
template <int Radius>
struct Star {
  float weights[Radius + 1];
};

// The identity plus a tenth of the Laplacian, to second order and to eighth.
constexpr Star<1> second_order{{0.4F, 0.1F}};
constexpr Star<4> eighth_order{{1 - 0.3F * 205 / 72, 0.1F * 8 / 5, -0.1F / 5, 0.1F * 8 / 315, -0.1F / 560}};

// Returns the cell `i` of the middle one of three packets, or one beside it.
__device__ float in_row(const Packet<float> (&row)[3], int i) {
  return row[(lanes + i) / lanes].lanes[(lanes + i) % lanes];
}

// Each thread walks one packet through a few planes, and keeps its neighbours in z in registers. Those in x
// and y come by the L1 cache.
constexpr int narrow_planes = 4;

__global__ void __launch_bounds__(1024)
    diffuse_narrow(Star<1> star, Grid grid, const float* __restrict__ input, float* __restrict__ output) {
  const std::size_t bricks = grid.cells() / (lanes * narrow_planes);
  for (std::size_t brick = gpu::thread_index(); brick < bricks; brick += gpu::thread_count()) {
    const Cell at = grid.corner_of(static_cast<unsigned>(brick), {lanes, 1, narrow_planes});
    const auto load = [&](int dx, int dy, int dz) {
      return *packets(input + grid.index_of(at.x + dx, at.y + dy, at.z + dz));
    };
    Packet<float> before = load(0, 0, 0);
    Packet<float> own = load(0, 0, 1);
#pragma unroll
    for (int z = 1; z <= narrow_planes; ++z) {
      const Packet<float> after = load(0, 0, z + 1);
      const Packet<float> row[] = {load(-lanes, 0, z), own, load(lanes, 0, z)};
      const Packet<float> above = load(0, -1, z);
      const Packet<float> below = load(0, 1, z);
      Packet<float> sum;
#pragma unroll
      for (int i = 0; i < lanes; ++i) {
        sum.lanes[i] = star.weights[0] * own.lanes[i];
        sum.lanes[i] += star.weights[1] * (in_row(row, i - 1) + in_row(row, i + 1) + before.lanes[i] +
                                           after.lanes[i] + above.lanes[i] + below.lanes[i]);
      }
      *packets(output + grid.index_of(at.x, at.y, at.z + z - 1)) = sum;
      before = own;
      own = after;
    }
  }
}

// A wider star needs more neighbours than that cache keeps. A block works on a strip of `Grid::least_side`
// cells, with a row of it for every 32 threads. In shared memory the strip has a margin all round.
constexpr int threads_across = Grid::least_side / lanes;
constexpr int row_size = threads_across + 2;
constexpr int stages = 3;

// Returns the number of packets.
template <int Radius>
__host__ __device__ constexpr unsigned strip_size(unsigned block) {
  return (block / threads_across + 2 * Radius) * row_size;
}

template <int Radius>
constexpr int shared_bytes(unsigned block) {
  return stages * strip_size<Radius>(block) * sizeof(Packet<float>);
}

// Adds a packet's neighbours in x and y.
template <int Radius>
__device__ void add_neighbours(const Star<Radius>& star, const Packet<float>* centre, Packet<float>& sum) {
  const Packet<float> row[] = {centre[-1], centre[0], centre[1]};
#pragma unroll
  for (int d = 1; d <= Radius; ++d) {
    const Packet<float> above = centre[-d * row_size];
    const Packet<float> below = centre[d * row_size];
#pragma unroll
    for (int i = 0; i < lanes; ++i)
      sum.lanes[i] +=
          star.weights[d] * (in_row(row, i - d) + in_row(row, i + d) + above.lanes[i] + below.lanes[i]);
  }
}

// Each thread walks one packet through `Planes` planes, which are fetched two steps ahead. It adds each plane
// to all the sums that the plane reaches, so only one plane is read at a time.
template <int Radius, int Planes>
__device__ void diffuse_brick(const Star<Radius>& star, Grid grid, const float* input, float* output,
                              Cell corner) {
  extern __shared__ Packet<float> strips[];
  constexpr int steps = Planes + 2 * Radius;
  const unsigned size = strip_size<Radius>(blockDim.x);
  const auto source_of = [&](unsigned packet) {
    return grid.index_of(corner.x + (static_cast<int>(packet % row_size) - 1) * lanes,
                         corner.y + static_cast<int>(packet / row_size) - Radius, corner.z);
  };
  // In a large block these are all that a thread fetches.
  const unsigned first = source_of(threadIdx.x);
  const unsigned second = source_of(threadIdx.x + blockDim.x);
  const auto fetch = [&](int step, Packet<float>* strip) {
    const unsigned plane = grid.index_of(0, 0, step);
    if (step < steps) {
      start_copy(strip + threadIdx.x, input + (plane + first));
      if (threadIdx.x + blockDim.x < size)
        start_copy(strip + threadIdx.x + blockDim.x, input + (plane + second));
#pragma unroll 1
      for (unsigned i = threadIdx.x + 2 * blockDim.x; i < size; i += blockDim.x)
        start_copy(strip + i, input + (plane + source_of(i)));
    }
    end_copy_group();
  };
  const auto x = static_cast<int>(threadIdx.x % threads_across);
  const auto y = static_cast<int>(threadIdx.x / threads_across);
  const unsigned target = grid.index_of(corner.x + x * lanes, corner.y + y, corner.z);

  for (int step = 0; step < stages - 1; ++step) fetch(step, strips + step * size);
  Packet<float> sums[2 * Radius + 2] = {};  // the earliest plane first
#pragma unroll 1
  for (int step = 0, stage = 0, last = stages - 1; step < steps;
       ++step, last = stage, stage = stage == stages - 1 ? 0 : stage + 1) {
    wait_for_copy_groups<stages - 2>();
    __syncthreads();  // this plane is here, and every warp is done with the last
    fetch(step + stages - 1, strips + last * size);
    const Packet<float>* centre = strips + stage * size + ((y + Radius) * row_size + 1 + x);
    const Packet<float> own = *centre;
#pragma unroll
    for (int i = 0; i < (2 * Radius + 1) * lanes; ++i) {
      const int z = i / lanes;
      sums[z].lanes[i % lanes] = fmaf(star.weights[z < Radius ? Radius - z : z - Radius],
                                      own.lanes[i % lanes], sums[z + 1].lanes[i % lanes]);
    }
    if (step >= 2 * Radius) *packets(output + (target + grid.index_of(0, 0, step - 2 * Radius))) = sums[0];
    if (step >= Radius && step < Planes + Radius) add_neighbours(star, centre, sums[Radius]);
  }
  __syncthreads();
}

// Where the block's rows do not divide the side, the last brick wraps around and repeats some cells.
template <int Radius, int Planes>
__global__ void __launch_bounds__(1024)
    diffuse_wide(Star<Radius> star, Grid grid, const float* __restrict__ input, float* __restrict__ output) {
  const auto rows = static_cast<int>(blockDim.x / threads_across);
  const int down = gpu::divide_up(grid.side, rows);
  const int across = grid.side / Grid::least_side;
  for (auto brick = static_cast<int>(blockIdx.x); brick < across * down * (grid.depth / Planes);
       brick += static_cast<int>(gridDim.x)) {
    diffuse_brick<Radius, Planes>(
        star, grid, input, output,
        {brick % across * Grid::least_side, brick / across % down * rows, brick / across / down * Planes});
  }
}

template <int Radius>
std::vector<Tap> taps_of(const Star<Radius>& star) {
  std::vector<Tap> taps = {{{0, 0, 0}, star.weights[0]}};
  for (int d = 1; d <= Radius; ++d) {
    const Cell offsets[] = {{d, 0, 0}, {-d, 0, 0}, {0, d, 0}, {0, -d, 0}, {0, 0, d}, {0, 0, -d}};
    for (const Cell offset : offsets) taps.push_back({offset, star.weights[d]});
  }
  return taps;
}

void tune_wide_star(Case& c, Grid grid, const float* input, float* output) {
  constexpr int radius = 4;
  auto* const kernel = diffuse_wide<radius, Grid::depth_step>;
#if !ASSAY_HIP
  GPU_CALL(FuncSetAttribute, kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes<radius>(1024));
#endif
  tune_shapes(
      c, grid.cells() / (lanes * Grid::depth_step),
      [&](int block) { return gpu::resident_blocks(kernel, block, c.device(), shared_bytes<radius>(block)); },
      [&](Shape shape) {
        kernel<<<shape.grid, shape.block, shared_bytes<radius>(shape.block), c.stream()>>>(eighth_order, grid,
                                                                                           input, output);
      });
}

void stencil_3d(Case& c) {
  const bool is_wide = c.get<int>("points") == 25;
  const Grid grid = grid_for(c.device(), is_wide ? 4 : 1);
  const auto input = c.input<float>(grid.input_cells());
  const auto output = c.output<float>(grid.cells());
  expect_weighted_sums(c, grid, is_wide ? taps_of(eighth_order) : taps_of(second_order), input, output);
  c.items(static_cast<double>(grid.cells()), "cells");
  c.trials(5);
  if (is_wide) {
    tune_wide_star(c, grid, input.data(), output.data());
  } else {
    dram_drift(4).declare(c);
    tune_kernel(c, grid.cells() / (lanes * narrow_planes), diffuse_narrow, second_order, grid, input.data(),
                output.data());
  }
}

ASSAY_BENCH(stencil_3d).name("Stencil3D").order(52).weight(0.6).choices("points", {7, 25});

}  // namespace
}  // namespace assay::suite

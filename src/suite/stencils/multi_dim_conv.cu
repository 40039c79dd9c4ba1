// Direct convolution with dense random filters: 2D on every plane of a grid far larger than the L2 cache, and
// 3D on the whole of it. The DRAM bounds the small filters and arithmetic the large ones.
#include <algorithm>
#include <string>
#include <vector>

#include "assay/assay.hpp"
#include "gpu/kernel.cuh"
#include "suite/common/compiler_hints.cuh"
#include "suite/common/packet.cuh"
#include "suite/stencils/grid.hpp"

namespace assay::suite {
namespace {

constexpr int block_size = 128;
constexpr int lanes = Packet<float>::size;

// Passed by value, so each weight is an operand in constant memory and takes no register.
template <int Width, int Depth>
struct Filter {
  float weights[Depth][Width][Width];
};

// A packet and its two neighbours in x.
struct Row {
  Packet<float> parts[3];
};

__device__ Row row_at(Grid grid, const float* input, int x, int y, int z) {
  const auto load = [&](int dx) { return *packets(input + grid.index_of(x + dx, y, z)); };
  return {{load(-lanes), load(0), load(lanes)}};
}

// Returns the sums for the middle packet, with a row under one row of the filter added.
template <int Width>
__device__ Packet<float> with_row(Packet<float> sums, const float (&weights)[Width], const Row& row) {
#pragma unroll
  for (int i = 0; i < Width * lanes; ++i) {
    const int from = lanes + i % lanes + i / lanes - Width / 2;
    sums.lanes[i % lanes] =
        fmaf(weights[i / lanes], row.parts[from / lanes].lanes[from % lanes], sums.lanes[i % lanes]);
  }
  return sums;
}

// Each thread walks down `Rows` rows of one packet. It adds each row of the input to all the sums that the
// row reaches, and loads the next meanwhile.
template <int Width, int Rows>
__global__ void __launch_bounds__(block_size)
    convolve_planes(Filter<Width, 1> filter, Grid grid, const float* __restrict__ input,
                    float* __restrict__ output) {
  const Cell at = grid.corner_of(static_cast<unsigned>(gpu::thread_index()), {lanes, Rows, 1});
  Packet<float> sums[Width + 1] = {};  // the earliest row first
  Row next = row_at(grid, input, at.x, at.y - Width / 2, at.z);
  const auto add_line = [&](int line, int first, int last) {
    const Row row = next;
    next = row_at(grid, input, at.x, at.y - Width / 2 + line + 1, at.z);
    // A long walk leaves too few threads to cover the DRAM's latency.
    if (Rows > 32) prefetch(input + grid.index_of(at.x, at.y - Width / 2 + line + 4, at.z));
#pragma unroll
    for (int y = 0; y < Width; ++y) {
      if (y >= first && y <= last) sums[y] = with_row(sums[y + 1], filter.weights[0][Width - 1 - y], row);
    }
    if (first == 0)
      *packets(output + (grid.index_of(at.x, at.y, at.z) + (line - (Width - 1)) * grid.side)) = sums[0];
  };
  // The first and the last lines reach fewer of this thread's rows.
#pragma unroll
  for (int line = 0; line < Width - 1; ++line) add_line(line, Width - 1 - line, Width - 1);
#pragma unroll 2
  for (int line = Width - 1; line < Rows; ++line) add_line(line, 0, Width - 1);
#pragma unroll
  for (int line = 0; line < Width - 1; ++line) add_line(Rows + line, 0, Width - 2 - line);
}

// sums = earlier + one plane of the filter over the rows
template <int Width, int Rows>
__device__ void add_plane(const Packet<float> (&earlier)[Rows], const float (&weights)[Width][Width],
                          const Row* rows, Packet<float> (&sums)[Rows]) {
#pragma unroll
  for (int i = 0; i < Width * Rows; ++i) {
    const int y = i % Rows;
    const int line = i / Rows;
    sums[y] = with_row(line == 0 ? earlier[y] : sums[y], weights[line], rows[y + line]);
  }
}

// Each thread walks through `Planes` planes of one packet by `Rows`, in the same way.
template <int Width, int Rows, int Planes>
__global__ void __launch_bounds__(block_size)
    convolve_volume(Filter<Width, Width> filter, Grid grid, const float* __restrict__ input,
                    float* __restrict__ output) {
  const Cell at = grid.corner_of(static_cast<unsigned>(gpu::thread_index()), {lanes, Rows, Planes});
  Packet<float> sums[Width + 1][Rows] = {};  // the earliest plane first
#pragma unroll 1
  for (int step = 0; step < Planes + Width - 1; ++step) {
    Row rows[Rows + Width - 1];
#pragma unroll
    for (int y = 0; y < Rows + Width - 1; ++y)
      rows[y] = row_at(grid, input, at.x, at.y + y - Width / 2, at.z + step);
    const int finished = step - (Width - 1);
#pragma unroll
    for (int y = 0; y < Rows; ++y) {
      if (finished + 2 < Planes) prefetch(input + grid.index_of(at.x, at.y + y, at.z + step + 2));
    }
#pragma unroll
    for (int z = 0; z < Width; ++z) {
      // Sums outside the brick are never stored. Only a wide filter gains by skipping them.
      if (Width > 3 && (finished + z < 0 || finished + z >= Planes)) continue;
      add_plane(sums[z + 1], filter.weights[Width - 1 - z], rows, sums[z]);
    }
#pragma unroll
    for (int y = 0; y < Rows; ++y) {
      if (finished >= 0) *packets(output + grid.index_of(at.x, at.y + y, at.z + finished)) = sums[0][y];
    }
  }
}

// The least time that the card's peaks allow, as a share of the time taken.
void report_roofline(Case& c, double bytes, double flops) {
  const Peaks& peaks = c.device().peaks;
  if (peaks.bandwidth == 0 || peaks.f32 == 0 || c.microseconds() == 0) return;
  const double least_microseconds = std::max(bytes / peaks.bandwidth / 1e3, flops / peaks.f32 / 1e6);
  c.metric("roofline", 100 * least_microseconds / c.microseconds(), "%", Better::higher);
}

template <int Width, int Depth>
void measure_filter(Case& c, void (*kernel)(Filter<Width, Depth>, Grid, const float*, float*),
                    int packets_a_thread) {
  static_assert(Width / 2 <= lanes);
  Filter<Width, Depth> filter{};
  std::vector<Tap> taps;
  for (int i = 0; i < Depth * Width * Width; ++i) {
    const Cell place{i % Width, i / Width % Width, i / Width / Width};
    const auto weight = static_cast<float>(2 * gpu::random_fraction(c.seed(), i) - 1);
    filter.weights[place.z][place.y][place.x] = weight;
    taps.push_back({{place.x - Width / 2, place.y - Width / 2, place.z - Depth / 2}, weight});
  }

  const Grid grid = grid_for(c.device(), Depth / 2);
  const auto input = c.input<float>(grid.input_cells());
  const auto output = c.output<float>(grid.cells());
  expect_weighted_sums(c, grid, taps, input, output);
  const auto flops = static_cast<double>(2 * taps.size() * grid.cells());
  c.flops(flops, c.device().peaks.f32);
  c.trials(7);
  const auto blocks = static_cast<unsigned>(grid.cells() / (lanes * packets_a_thread * block_size));
  c.measure(
      [&] { kernel<<<blocks, block_size, 0, c.stream()>>>(filter, grid, input.data(), output.data()); });
  report_roofline(c, static_cast<double>(input.bytes() + output.bytes()), flops);
}

void multi_dim_conv(Case& c) {
  const auto filter = c.get<std::string>("filter");
  if (filter == "5x5") measure_filter(c, convolve_planes<5, 8>, 8);
  if (filter == "9x9") measure_filter(c, convolve_planes<9, Grid::least_side>, Grid::least_side);
  if (filter == "3x3x3") measure_filter(c, convolve_volume<3, 2, 16>, 2 * 16);
  if (filter == "5x5x5") measure_filter(c, convolve_volume<5, 4, 16>, 4 * 16);
}

ASSAY_BENCH(multi_dim_conv)
    .name("MultiDimConv")
    .order(43)
    .weight(0.2)
    .choices("filter", {"5x5", "9x9", "3x3x3", "5x5x5"});

}  // namespace
}  // namespace assay::suite

// Kernels that put tiles through one matrix instruction.
#pragma once

#include <string>
#include <vector>

#include "accuracy/matrix/draw.hpp"

#if defined(__HIP_PLATFORM_AMD__)
#include "gpu/hip/mfma_instructions.cuh"
#else
#include "gpu/cuda/tensor_instructions.cuh"
#endif

namespace assay::matrix {

constexpr int tile_rows = 64;
constexpr int tile_columns = 128;
constexpr int tile_size = tile_rows * tile_columns;
constexpr int tile_threads = 128;

// One block works on each tile. The sums hold C before the instruction, and its results after.
struct Tiles {
  Line* rows;
  Line* columns;
  float* sums;
  bool only_diagonals;  // then a tile has `tile_rows` columns and as many sums

  __device__ Line& row(int i) const { return rows[blockIdx.x * tile_rows + i]; }
  __device__ Line& column(int j) const {
    return columns[only_diagonals ? blockIdx.x * tile_rows + j % tile_rows : blockIdx.x * tile_columns + j];
  }
  __device__ float read(int i, int j) const { return only_diagonals && i != j ? 0 : sum(i, j); }
  __device__ void write(int i, int j, float value) const {
    if (!only_diagonals || i == j) sum(i, j) = value;
  }
  __device__ float& sum(int i, int j) const {
    return sums[only_diagonals ? blockIdx.x * tile_rows + i : blockIdx.x * tile_size + i * tile_columns + j];
  }
};

struct Instruction {
  const char* name;
  int depth;
  void (*kernel)(Tiles);
};

#if ASSAY_HIP

template <Element Type>
__global__ void __launch_bounds__(tile_threads) multiply_tiles(Tiles tiles) {
  const auto operand = [](const Line& line) {
    mfma::Operand<Type> half;
    memcpy(&half, line.words + mfma::own_half() * 2, sizeof half);
    return half;
  };
  const int row = static_cast<int>(threadIdx.x) / mfma::lanes * mfma::tile_side + mfma::own_line();
  for (int first = 0; first < tile_columns; first += mfma::tile_side) {
    mfma::Sums<Type> sums;
    for (int i = 0; i < mfma::own_sums; ++i) sums[i] = tiles.read(row, first + mfma::column_of(i));
    mfma::add_product<Type>(sums, operand(tiles.row(row)), operand(tiles.column(first + mfma::own_line())));
    for (int i = 0; i < mfma::own_sums; ++i) tiles.write(row, first + mfma::column_of(i), sums[i]);
  }
}

template <Element Type>
std::vector<Instruction> instructions_for(const DeviceInfo& device) {
  if (device.architecture != "gfx90a" && device.architecture != "gfx942")
    throw gpu::Unavailable("of AMD's cards, Assay has matrix instructions only for gfx90a and gfx942");
  if constexpr (mfma::has(Type)) {
    return {{"mfma", mfma::step_depth(Type), multiply_tiles<Type>}};
  } else {
    throw gpu::Unavailable("of AMD's matrix instructions, Assay has only those for f16 and bf16");
  }
}

#else

template <Element Type>
__device__ void add_by_wgmma(float (&sums)[tile_columns / 8][4], const std::uint32_t (&a)[4],
                             const Tiles& tiles) {
  __shared__ __align__(tensor::panel_alignment) std::uint32_t panel[tile_columns * tensor::line_bytes / 4];
  for (unsigned i = 0; i < tensor::slice_words; ++i)
    panel[tensor::panel_offset(threadIdx.x, i / 4) / 4 + i % 4] =
        tiles.column(static_cast<int>(threadIdx.x)).words[i];
  tensor::publish_to_wgmma();
  __syncthreads();
  tensor::run_wgmmas(sums,
                     [&] { tensor::wgmma<Type>(sums, a, tensor::describe(tensor::shared_address(panel))); });
}

template <Element Type>
__device__ void add_by_mma(float (&sums)[tile_columns / 8][4], const std::uint32_t (&a)[4],
                           const Tiles& tiles) {
#pragma unroll
  for (int group = 0; group < tile_columns / 8; ++group) {
    const std::uint32_t* b = tiles.column(group * 8 + tensor::own_row() % 8).words + tensor::own_pair();
    tensor::mma<Type>(sums[group], a, b[0], b[4]);
  }
}

template <Element Type, bool Wgmma>
__global__ void __launch_bounds__(tile_threads) multiply_tiles(Tiles tiles) {
  constexpr bool has_mma =
      tensor::toolkit_has_mma(Type) && tensor::architecture >= tensor::least_architecture(Type);
  if constexpr (Wgmma ? tensor::has_wgmma : has_mma) {
    std::uint32_t a[1][4];
    tensor::load_rows(a, reinterpret_cast<const std::uint32_t*>(&tiles.row(0)));
    const auto row = [](int i) { return tensor::own_row() + i % 4 / 2 * 8; };
    const auto column = [](int i) { return i / 4 * 8 + tensor::own_pair() * 2 + i % 2; };
    float sums[tile_columns / 8][4];
#pragma unroll
    for (int i = 0; i < tile_columns / 2; ++i) sums[i / 4][i % 4] = tiles.read(row(i), column(i));
    if constexpr (Wgmma) {
      add_by_wgmma<Type>(sums, a[0], tiles);
    } else {
      add_by_mma<Type>(sums, a[0], tiles);
    }
#pragma unroll
    for (int i = 0; i < tile_columns / 2; ++i) tiles.write(row(i), column(i), sums[i / 4][i % 4]);
  }
}

template <Element Type>
std::vector<Instruction> instructions_for(const DeviceInfo& /*device*/) {
  constexpr int depth = static_cast<int>(sizeof(Line) / format_of(Type).bytes());
  constexpr int least = tensor::least_architecture(Type);
  if (gpu::compiled_architecture(multiply_tiles<Type, false>) < least)
    throw gpu::Unavailable("it needs a card, and code built for it, of sm_" + std::to_string(least) +
                           " or later");
  std::vector<Instruction> found;
  if (tensor::built_with_wgmma()) found.push_back({"wgmma", depth, multiply_tiles<Type, true>});
  if (tensor::toolkit_has_mma(Type)) found.push_back({"mma", depth, multiply_tiles<Type, false>});
  if (found.empty()) throw gpu::Unavailable("it needs a build with CUDA 12.4 or later");
  return found;
}

#endif

}  // namespace assay::matrix

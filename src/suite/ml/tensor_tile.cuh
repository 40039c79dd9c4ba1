// A block of eight warps that holds a product of 128 rows and 128 columns.
#pragma once

#include "gpu/cuda/tensor_instructions.cuh"

namespace assay::suite::tile {

constexpr int side = 128;
constexpr int block_size = 256;
constexpr int line_words = tensor::line_bytes / 4;

// The whole block copies 128 bytes of each column of B into a panel.
__device__ inline void fill_panel(std::uint32_t* panel, const std::uint32_t* columns, unsigned words_apart) {
  for (unsigned i = threadIdx.x; i < side * line_words; i += block_size) {
    const unsigned word = i % line_words;
    panel[tensor::panel_offset(i / line_words, word / 4) / 4 + i % 4] =
        columns[i / line_words * words_apart + word];
  }
}

// Each block has a product of its own, by rows.
template <class Sum>
__device__ void store(const Sum (&sums)[side / 8][4], float2* products) {
  float2* own = products + (blockIdx.x * side + tensor::own_row()) * side / 2 + tensor::own_pair();
#pragma unroll
  for (int group = 0; group < side / 8; ++group) {
    own[group * 4] = make_float2(sums[group][0], sums[group][1]);
    own[group * 4 + 8 * side / 2] = make_float2(sums[group][2], sums[group][3]);
  }
}

}  // namespace assay::suite::tile

// Attention in one kernel, by FlashAttention's method. A block keeps 128 queries in registers and walks along
// the keys in tiles, fetching the next while it works on this one. The scores never leave the registers.
// This kernel is for any card with `mma`; hopper_attention.cuh has a faster one for Hopper.
#pragma once

#include <cstdint>

#include "gpu/cuda/tensor_instructions.cuh"
#include "gpu/half.cuh"
#include "suite/common/async_copy.cuh"
#include "suite/ml/online_softmax.cuh"

namespace assay::suite::fused {

constexpr int head_size = 128;
constexpr int block_size = 256;
constexpr int block_queries = block_size / 32 * tensor::warp_rows;
constexpr int least_architecture = 75;
// Fetching ahead needs sm_80: Turing has neither asynchronous copies nor the room for a second tile.
constexpr int least_to_fetch_ahead = 80;
constexpr Element f16 = Element::f16;

constexpr bool fetches_ahead = tensor::architecture >= least_to_fetch_ahead;

// Keys or values in shared memory: a line for each, in two panels.
struct Tile {
  static constexpr int keys = 64;
  static constexpr unsigned panel_bytes = keys * tensor::line_bytes;
  static constexpr unsigned bytes = 2 * panel_bytes;

  // Returns the room for a tile of keys and one of values, or twice that if the next two are fetched
  // meanwhile.
  static constexpr unsigned shared_bytes(int architecture) {
    return (architecture >= least_to_fetch_ahead ? 4 : 2) * bytes + tensor::panel_alignment;
  }

  // A chunk is 8 elements.
  __device__ unsigned at(unsigned key, unsigned chunk) const {
    return address + chunk / 8 * panel_bytes + tensor::panel_offset(key, chunk);
  }

  __device__ void start_fetching(const __half* source) const {
    constexpr int keys_at_once = block_size / 16;
    const unsigned first = at(threadIdx.x / 16, threadIdx.x % 16);
#pragma unroll
    for (int key = 0; key < keys; key += keys_at_once) {
      start_copy(__cvta_shared_to_generic(first + key * tensor::line_bytes),
                 source + threadIdx.x * 8 + key * head_size);
    }
  }

  unsigned address;
};

// scores = queries times the transposed keys
__device__ inline void score(float (&scores)[8][4], const std::uint32_t (&queries)[8][4], Tile keys) {
  const unsigned lane = threadIdx.x % 32;
#pragma unroll
  for (int i = 0; i < 8 * 4; ++i) scores[i / 4][i % 4] = 0;
#pragma unroll
  for (int s = 0; s < 8; ++s) {
#pragma unroll
    for (int group = 0; group < 8; group += 2) {
      std::uint32_t b[4];
      asm volatile(
          "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
          : "=r"(b[0]), "=r"(b[1]), "=r"(b[2]), "=r"(b[3])
          : "r"(keys.at(lane / 16 * 8 + lane % 8, 2 * s + lane / 8 % 2) + group * 8 * tensor::line_bytes));
      tensor::mma<f16>(scores[group], queries[s], b[0], b[1]);
      tensor::mma<f16>(scores[group + 1], queries[s], b[2], b[3]);
    }
  }
}

// sums += weights times values
__device__ inline void blend(float (&sums)[16][4], const std::uint32_t (&weights)[4][4], Tile values) {
  const unsigned lane = threadIdx.x % 32;
#pragma unroll
  for (int s = 0; s < 4; ++s) {
#pragma unroll
    for (int group = 0; group < 16; group += 2) {
      std::uint32_t b[4];
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(b[0]), "=r"(b[1]), "=r"(b[2]), "=r"(b[3])
                   : "r"(values.at(lane % 16, group + lane / 16) + s * 16 * tensor::line_bytes));
      tensor::mma<f16>(sums[group], weights[s], b[0], b[1]);
      tensor::mma<f16>(sums[group + 1], weights[s], b[2], b[3]);
    }
  }
}

__device__ inline void store(const float (&sums)[16][4], __half* block_rows) {
  std::uint32_t pairs[8][4];
  round_to_halves(sums, pairs);
  auto* const own =
      reinterpret_cast<std::uint32_t*>(block_rows + tensor::own_row() * head_size) + tensor::own_pair();
#pragma unroll
  for (int i = 0; i < 32; ++i) own[i % 2 * 8 * head_size / 2 + i / 2 * 4] = pairs[i / 4][i % 4];
}

// The grid has a block for every 128 queries, head after head. `length` is a multiple of 128.
template <bool Causal>
__global__ void __launch_bounds__(block_size, 1)
    attend(const __half* q, const __half* k, const __half* v, __half* out, int length, float scale) {
  if constexpr (tensor::architecture >= least_architecture) {
    extern __shared__ char room[];
    const unsigned base =
        gpu::divide_up(tensor::shared_address(room), tensor::panel_alignment) * tensor::panel_alignment;
    constexpr unsigned sets = fetches_ahead ? 2 : 1;
    const auto keys = [&](unsigned tile) { return Tile{base + tile % sets * Tile::bytes}; };
    const auto values = [&](unsigned tile) { return Tile{base + (sets + tile % sets) * Tile::bytes}; };
    const std::size_t first_query = std::size_t{blockIdx.x} * block_queries;
    const std::size_t first_key = first_query / length * length;
    const auto start_fetching = [&](int tile) {
      keys(tile).start_fetching(k + (first_key + tile * Tile::keys) * head_size);
      values(tile).start_fetching(v + (first_key + tile * Tile::keys) * head_size);
    };

    start_fetching(0);
    std::uint32_t queries[8][4];
    tensor::load_rows(queries, reinterpret_cast<const std::uint32_t*>(q + first_query * head_size));
    float sums[16][4] = {};
    float scores[Tile::keys / 8][4] = {};
    OnlineSoftmax softmax(scale);
    const auto own_place = static_cast<int>(first_query - first_key);
    const int tiles = (Causal ? own_place + block_queries : length) / Tile::keys;
    for (int tile = 0; tile < tiles; ++tile) {
      end_copy_group();
      wait_for_copy_groups<0>();
      __syncthreads();  // this tile is here, and every warp is done with the last
      if (fetches_ahead && tile + 1 < tiles) start_fetching(tile + 1);
      score(scores, queries, keys(tile));
      if (const int lead = own_place - tile * Tile::keys; Causal && lead < Tile::keys)
        hide_later_keys(scores, lead + static_cast<int>(threadIdx.x / 32) * tensor::warp_rows);
      softmax.exponentiate(scores);
      softmax.rescale(sums);
      std::uint32_t weights[Tile::keys / 16][4];
      round_to_halves(scores, weights);
      blend(sums, weights, values(tile));
      if (!fetches_ahead && tile + 1 < tiles) {
        __syncthreads();
        start_fetching(tile + 1);
      }
    }
    softmax.normalize(sums);
    store(sums, out + first_query * head_size);
  }
}

}  // namespace assay::suite::fused

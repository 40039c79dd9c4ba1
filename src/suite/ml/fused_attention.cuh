// Attention in one kernel, by FlashAttention's method. A block keeps 128 queries in registers and walks along
// the keys in tiles, fetching the next while it works on this one. The scores never leave the registers.
#pragma once

#include <cmath>
#include <cstdint>

#include "gpu/cuda/tensor_instructions.cuh"
#include "gpu/half.cuh"

namespace assay::suite::fused {

constexpr int head_size = 128;
constexpr int block_size = 256;
constexpr int block_queries = block_size / 32 * tensor::warp_rows;
constexpr int least_architecture = 75;
// Fetching ahead needs sm_80: Turing has neither asynchronous copies nor the room for a second tile.
constexpr int least_to_fetch_ahead = 80;
constexpr Element f16 = Element::f16;

constexpr bool fetches_ahead = tensor::architecture >= least_to_fetch_ahead;

__device__ inline void copy_chunk(unsigned to, const __half* from) {
  if constexpr (fetches_ahead) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory");
  } else {
    *static_cast<uint4*>(__cvta_shared_to_generic(to)) = *reinterpret_cast<const uint4*>(from);
  }
}

// Keys or values in shared memory: a line for each, in two panels. Cards without `wgmma` have less room.
template <bool Wgmma>
struct Tile {
  static constexpr int keys = Wgmma ? 128 : 64;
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
      copy_chunk(first + key * tensor::line_bytes, source + threadIdx.x * 8 + key * head_size);
    }
  }

  unsigned address;
};

// scores = queries times the transposed keys
__device__ inline void score(float (&scores)[16][4], const std::uint32_t (&queries)[8][4], Tile<true> keys) {
  tensor::run_wgmmas(scores, [&] {
#pragma unroll
    for (int s = 0; s < 8; ++s)
      tensor::wgmma<f16>(scores, queries[s], tensor::describe(keys.at(0, 2 * s)), s > 0);
  });
}

__device__ inline void score(float (&scores)[8][4], const std::uint32_t (&queries)[8][4], Tile<false> keys) {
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
__device__ inline void blend(float (&sums)[16][4], std::uint32_t (&weights)[8][4], Tile<true> values) {
  tensor::pin(weights);
  tensor::run_wgmmas(sums, [&] {
#pragma unroll
    for (int s = 0; s < 8; ++s)
      tensor::wgmma<f16, true>(sums, weights[s],
                               tensor::describe(values.at(16 * s, 0), Tile<true>::panel_bytes));
  });
}

__device__ inline void blend(float (&sums)[16][4], const std::uint32_t (&weights)[4][4], Tile<false> values) {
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

__device__ inline float power_of_two(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

// The online softmax of one of a thread's two rows, which it shares with three neighbours.
template <int Row>
struct RunningSoftmax {
  // Turns a tile's scores into weights, and brings the sums so far to the same scale.
  template <int Groups>
  __device__ void weigh(const float (&scores)[Groups][4], float log2_scale,
                        std::uint32_t (&weights)[Groups / 2][4], float (&sums)[16][4]) {
    const float before = largest;
#pragma unroll
    for (const auto& four : scores) largest = fmaxf(largest, fmaxf(four[2 * Row], four[2 * Row + 1]));
    largest = fmaxf(largest, gpu::from_lane_xor(largest, 1));
    largest = fmaxf(largest, gpu::from_lane_xor(largest, 2));

    const float shrink = power_of_two((before - largest) * log2_scale);
    total *= shrink;
#pragma unroll
    for (auto& four : sums) {
      four[2 * Row] *= shrink;
      four[2 * Row + 1] *= shrink;
    }
    const float shift = -largest * log2_scale;
#pragma unroll
    for (int group = 0; group < Groups; ++group) {
      const float left = power_of_two(fmaf(scores[group][2 * Row], log2_scale, shift));
      const float right = power_of_two(fmaf(scores[group][2 * Row + 1], log2_scale, shift));
      total += left + right;
      weights[group / 2][group % 2 * 2 + Row] = gpu::bit_cast<std::uint32_t>(__floats2half2_rn(left, right));
    }
  }

  __device__ void store(const float (&sums)[16][4], __half* block_rows) {
    total += gpu::from_lane_xor(total, 1);
    total += gpu::from_lane_xor(total, 2);
    const float factor = 1 / total;
    auto* row = reinterpret_cast<__half2*>(block_rows + (tensor::own_row() + 8 * Row) * head_size);
#pragma unroll
    for (int group = 0; group < 16; ++group)
      row[group * 4 + tensor::own_pair()] =
          __floats2half2_rn(sums[group][2 * Row] * factor, sums[group][2 * Row + 1] * factor);
  }

  float largest = -INFINITY;
  float total = 0;  // of this thread's weights
};

// The grid has a block for every 128 queries, head after head. `length` is a multiple of 128.
template <bool Wgmma>
__global__ void __launch_bounds__(block_size, 1)
    attend(const __half* q, const __half* k, const __half* v, __half* out, int length, float scale) {
  if constexpr (Wgmma ? tensor::has_wgmma : tensor::architecture >= least_architecture) {
    using Keys = Tile<Wgmma>;
    extern __shared__ char room[];
    const unsigned base =
        gpu::divide_up(tensor::shared_address(room), tensor::panel_alignment) * tensor::panel_alignment;
    constexpr unsigned sets = fetches_ahead ? 2 : 1;
    const auto keys = [&](unsigned tile) { return Keys{base + tile % sets * Keys::bytes}; };
    const auto values = [&](unsigned tile) { return Keys{base + (sets + tile % sets) * Keys::bytes}; };
    const std::size_t first_query = std::size_t{blockIdx.x} * block_queries;
    const std::size_t first_key = first_query / length * length;
    const auto start_fetching = [&](int tile) {
      keys(tile).start_fetching(k + (first_key + tile * Keys::keys) * head_size);
      values(tile).start_fetching(v + (first_key + tile * Keys::keys) * head_size);
    };

    start_fetching(0);
    std::uint32_t queries[8][4];
    tensor::load_rows(queries, reinterpret_cast<const std::uint32_t*>(q + first_query * head_size));
    const float log2_scale = scale * 1.44269504F;
    float sums[16][4] = {};
    float scores[Keys::keys / 8][4] = {};
    RunningSoftmax<0> upper;
    RunningSoftmax<1> lower;
    const int tiles = length / Keys::keys;
    for (int tile = 0; tile < tiles; ++tile) {
      if constexpr (fetches_ahead) asm volatile("cp.async.wait_all;" ::: "memory");
      if constexpr (Wgmma) tensor::publish_to_wgmma();
      __syncthreads();  // this tile is here, and every warp is done with the last
      if (fetches_ahead && tile + 1 < tiles) start_fetching(tile + 1);
      score(scores, queries, keys(tile));
      std::uint32_t weights[Keys::keys / 16][4];
      upper.weigh(scores, log2_scale, weights, sums);
      lower.weigh(scores, log2_scale, weights, sums);
      blend(sums, weights, values(tile));
      if (!fetches_ahead && tile + 1 < tiles) {
        __syncthreads();
        start_fetching(tile + 1);
      }
    }
    upper.store(sums, out + first_query * head_size);
    lower.store(sums, out + first_query * head_size);
  }
}

}  // namespace assay::suite::fused

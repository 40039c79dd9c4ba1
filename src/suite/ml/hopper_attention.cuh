// Attention for Hopper, after FlashAttention-3. A block keeps 128 queries in registers, and its producer
// streams tiles of keys and values past them. A consumer computes one tile's softmax while the tensor cores
// blend the last tile's values and serve the other consumer. Making the two take strict turns is 4% slower.
#pragma once

#include <cmath>
#include <cstdint>

#include "gpu/half.cuh"
#include "suite/ml/online_softmax.cuh"
#include "suite/ml/warp_specialized.cuh"

#if ASSAY_HAS_TMA

namespace assay::suite::hopper::attention {

constexpr int tile_rows = 128;  // queries, keys or values, each of 128 elements
constexpr unsigned panel_bytes = tile_rows * tensor::line_bytes;

// The maps of the inputs have boxes of `tile_rows` rows, and that of the output has boxes of 16.
struct Problem {
  CUtensorMap queries;
  CUtensorMap keys;
  CUtensorMap values;
  CUtensorMap output;
  int heads;
  int length;  // a multiple of 512
  float scale;
};

// Without a mask, two blocks need the same keys and values at the same time, and each fetches half.
template <bool Causal>
constexpr int cluster_size = Causal ? 1 : 2;
template <bool Causal>
using Tiles = Ring<6, 2 * panel_bytes, cluster_size<Causal>>;
constexpr int shared_bytes = Tiles<false>::bytes + Writer::bytes;

// A tile of queries, and its keys. Those are taken from the last tile back, so only the first step needs a
// mask.
struct Task {
  int first_query;
  int first_key;
  int key_tiles;
};

// Calls `work` for each task of this block. It takes a late tile of queries and then an early one, so that
// all blocks have the same work under a causal mask too.
template <bool Causal, class Work>
__device__ void for_each_task(const Problem& problem, Work work) {
  const int tiles = problem.length / tile_rows;
  for (int turn = 0;; ++turn) {
    const auto pair = static_cast<int>(blockIdx.x + turn / 2 * gridDim.x);
    const int head = pair / (tiles / 2);
    if (head >= problem.heads) return;
    const int early = pair % (tiles / 2);
    const int tile = turn % 2 == 0 ? tiles - 1 - early : early;
    work(Task{head * problem.length + tile * tile_rows, head * problem.length, Causal ? tile + 1 : tiles});
  }
}

// The tiles go into the ring in the order of their use: the keys are one step ahead of the values.
template <bool Causal>
__device__ void produce(Tiles<Causal>& tiles, const Problem& problem) {
  const auto fetch = [&](const CUtensorMap& map, int row, bool is_shared) {
    const auto [buffer, full] = tiles.next_to_fill();
    if (!Causal && is_shared) {
      const int half = static_cast<int>(blockIdx.x % 2);
      start_loading<2>(buffer + half * panel_bytes, map, row, half * box_columns, full);
    } else {
      start_loading(buffer, map, row, 0, full);
      start_loading(buffer + panel_bytes, map, row, box_columns, full);
    }
  };
  for_each_task<Causal>(problem, [&](Task task) {
    fetch(problem.queries, task.first_query, false);
    for (int tile = task.key_tiles; tile >= 0; --tile) {
      if (tile > 0) fetch(problem.keys, task.first_key + (tile - 1) * tile_rows, true);
      if (tile < task.key_tiles) fetch(problem.values, task.first_key + tile * tile_rows, true);
    }
  });
  tiles.drain();
}

template <class Stage>
__device__ void load_queries(std::uint32_t (&queries)[8][4], Stage stage, int warp) {
  const unsigned rows = stage.buffer + warp * tensor::warp_rows * tensor::line_bytes;
#pragma unroll
  for (int slice = 0; slice < 8; ++slice) {
    auto& four = queries[slice];
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(four[0]), "=r"(four[1]), "=r"(four[2]), "=r"(four[3])
                 : "r"(slice_address(rows + slice / 4 * panel_bytes, slice % 4))
                 : "memory");
  }
  tensor::publish_to_wgmma();  // these reads must end before the TMA overwrites the buffer
  __syncwarp();
  stage.release();
}

// scores = queries times the transposed keys
__device__ inline void start_scoring(float (&scores)[16][4], const std::uint32_t (&queries)[8][4],
                                     unsigned keys) {
  start_wgmmas(scores, [&] {
#pragma unroll
    for (int slice = 0; slice < 8; ++slice) {
      tensor::wgmma<Element::f16>(scores, queries[slice],
                                  advanced(tensor::describe(keys), slice / 4 * panel_bytes + slice % 4 * 32),
                                  slice > 0);
    }
  });
}

// sums += weights times values
__device__ inline void start_blending(float (&sums)[16][4], std::uint32_t (&weights)[8][4], unsigned values) {
  tensor::pin(weights);
  start_wgmmas(sums, [&] {
#pragma unroll
    for (int slice = 0; slice < 8; ++slice) {
      tensor::wgmma<Element::f16, true>(
          sums, weights[slice],
          advanced(tensor::describe(values, panel_bytes), slice * 16 * tensor::line_bytes));
    }
  });
}

template <int Pending, class Stage>
__device__ void finish(float (&results)[16][4], Stage operand) {
  wait_for_wgmmas<Pending>();
  tensor::pin(results);
  operand.release();
}

template <bool Causal>
__device__ void consume(Tiles<Causal>& tiles, Task task, float scale, const Writer& writer, int warp) {
  std::uint32_t queries[8][4];
  float scores[16][4];
  std::uint32_t weights[8][4];
  OnlineSoftmax softmax(scale);
  load_queries(queries, tiles.next_to_read(), warp);

  auto keys = tiles.next_to_read();
  start_scoring(scores, queries, keys.buffer);
  finish<0>(scores, keys);
  if constexpr (Causal) hide_later_keys(scores, warp * tensor::warp_rows);
  softmax.exponentiate(scores);
  round_to_halves(scores, weights);

  float sums[16][4] = {};
  auto next = tiles.next_to_read();
#pragma unroll 1
  for (int tile = 1; tile < task.key_tiles; ++tile) {
    keys = next;
    start_scoring(scores, queries, keys.buffer);
    const auto values = tiles.next_to_read();
    start_blending(sums, weights, values.buffer);
    finish<1>(scores, keys);
    softmax.exponentiate(scores);  // while the last tile's values are blended
    tensor::pin(scores);
    // This wait is a loop, which also keeps the assembler from moving the next wait before the exponentials.
    next = tiles.next_to_read();
    finish<0>(sums, values);
    softmax.rescale(sums);
    round_to_halves(scores, weights);
  }

  start_blending(sums, weights, next.buffer);
  finish<0>(sums, next);
  softmax.normalize(sums);
  round_to_halves(sums, weights);
  for (int box = 0; box < 2; ++box)
    writer.write(weights, box, task.first_query + warp * tensor::warp_rows, 0);
}

template <bool Causal>
__global__ void __launch_bounds__(block_size, 1) attend(const __grid_constant__ Problem problem) {
  if constexpr (tensor::has_wgmma) {
    Tiles<Causal> tiles(shared_memory());
    specialize_warps([&] { produce<Causal>(tiles, problem); },
                     [&](int warp) {
                       const Writer writer(problem.output, shared_memory() + Tiles<Causal>::bytes, warp);
                       for_each_task<Causal>(problem, [&](Task task) {
                         consume<Causal>(tiles, task, problem.scale, writer, warp);
                       });
                       wait_for_stores<0>();
                     });
  }
}

}  // namespace assay::suite::hopper::attention

#endif

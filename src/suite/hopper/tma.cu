// The tensor memory accelerator (TMA), which copies boxes of a matrix between global and shared memory by
// itself. TMABandwidth keeps several boxes of each block in flight. TMALatency loads one box at a time.
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "assay/assay.hpp"
#include "suite/common/drift.hpp"
#include "suite/common/launch.cuh"
#include "suite/hopper/requirements.cuh"
#include "suite/memory/size_label.hpp"

namespace assay::suite {
namespace {

#if ASSAY_BUILDS_HOPPER_CODE

using Word = std::uint32_t;
using hopper::Barrier;

// The matrix is one box wide, so the rows of a box are neighbours in memory.
constexpr unsigned row_bytes = tensor::line_bytes;
constexpr unsigned box_rows = 128;
constexpr unsigned box_bytes = box_rows * row_bytes;
constexpr unsigned box_words = box_bytes / sizeof(Word);
constexpr unsigned box_packets = box_bytes / sizeof(uint4);
constexpr unsigned stages = 2;
constexpr unsigned readers = 256;

CUtensorMap map_of(const Buffer<Word>& matrix, unsigned rows_of_a_box = box_rows) {
  return hopper::map_of(matrix.data(), matrix.bytes() / row_bytes, hopper::box_columns, rows_of_a_box);
}

// A block's boxes in shared memory, each with the barrier that says when it has arrived. Its loads are
// numbered from 0, and take the stages in turn.
struct alignas(tensor::panel_alignment) Stages {
  uint4 boxes[stages][box_packets];
  std::uint64_t barriers[stages];

  __device__ Barrier barrier(unsigned load) const {
    return {tensor::shared_address(&barriers[load % stages])};
  }
  __device__ unsigned address(unsigned load) const { return tensor::shared_address(boxes[load % stages]); }

  __device__ void start() const {
    for (unsigned stage = 0; stage < stages; ++stage) barrier(stage).start(1);
  }

  __device__ void start_loading(unsigned load, const CUtensorMap& map, unsigned box,
                                unsigned bytes = box_bytes) const {
    barrier(load).arrive_and_expect(bytes);
    hopper::start_loading(address(load), map, static_cast<int>(box * box_rows), 0, barrier(load));
  }

  __device__ void wait(unsigned load) const { barrier(load).wait(load / stages % 2); }

  // Returns 16 bytes by their place in global memory, which the TMA has swizzled.
  __device__ const uint4& packet(unsigned load, unsigned index) const {
    return boxes[load % stages][tensor::panel_offset(index / 8, index % 8) / sizeof(uint4)];
  }
};

// Each block takes this many boxes in a row, and goes on at the matrix's start if it reaches the end.
struct Share {
  unsigned boxes;  // of the matrix
  unsigned loads;  // of a block

  __device__ unsigned box(unsigned load) const { return (blockIdx.x * loads + load) % boxes; }
};

// The multipliers are odd, so no bit is lost, and unequal, so the order counts.
__device__ Word hashed(Word hash, const uint4& words) {
  return hash * 9 + words.x * 7 + words.y * 5 + words.z * 3 + words.w;
}

// Reading shared memory is far quicker than filling it, so the threads can hash every byte that arrives.
__global__ void __launch_bounds__(readers)
    read_boxes(const __grid_constant__ CUtensorMap map, Share share, Word* hashes) {
  if constexpr (compiling_for_hopper) {
    __shared__ Stages staged;
    const auto fetch = [&](unsigned load) {
      if (threadIdx.x == 0 && load < share.loads) staged.start_loading(load, map, share.box(load));
    };
    if (threadIdx.x == 0) staged.start();
    for (unsigned load = 0; load < stages; ++load) fetch(load);
    __syncthreads();
    Word hash = 0;
    for (unsigned load = 0; load < share.loads; ++load) {
      staged.wait(load);
#pragma unroll
      for (unsigned i = 0; i < box_packets; i += readers)
        hash = hashed(hash, staged.packet(load, i + threadIdx.x));
      __syncthreads();
      fetch(load + stages);
    }
    hash = gpu::block_sum(hash * (2 * threadIdx.x + 1));
    if (threadIdx.x == 0) hashes[blockIdx.x] = hash;
  }
}

__global__ void reference_hashes(const uint4* matrix, Share share, Word* hashes) {
  Word hash = 0;
  for (unsigned load = 0; load < share.loads; ++load) {
    for (unsigned i = threadIdx.x; i < box_packets; i += readers)
      hash = hashed(hash, matrix[std::size_t{share.box(load)} * box_packets + i]);
  }
  atomicAdd(&hashes[blockIdx.x], hash * (2 * threadIdx.x + 1));
}

// One thread a block, which never touches the data.
__global__ void copy_boxes(const __grid_constant__ CUtensorMap from, const __grid_constant__ CUtensorMap to) {
  if constexpr (compiling_for_hopper) {
    __shared__ Stages staged;
    staged.start();
    for (unsigned load = 0; load < stages; ++load)
      staged.start_loading(load, from, blockIdx.x * stages + load);
    for (unsigned load = 0; load < stages; ++load) {
      staged.wait(load);
      hopper::start_storing(to, static_cast<int>((blockIdx.x * stages + load) * box_rows), 0,
                            staged.address(load));
    }
    hopper::wait_for_stores<0>();
  }
}

void measure_read(Case& c, Share share, unsigned blocks, double peak) {
  const auto matrix = c.input<Word>(std::size_t{share.boxes} * box_words);
  const auto hashes = c.output<Word>(blocks);
  const auto expected = c.scratch<Word>(hashes.size());
  reference_hashes<<<blocks, readers, 0, c.stream()>>>(reinterpret_cast<const uint4*>(matrix.data()), share,
                                                       expected.data());
  gpu::check_launch();
  c.expect(hashes, expected);
  c.bytes(static_cast<double>(blocks) * share.loads * box_bytes, peak);
  const CUtensorMap map = map_of(matrix);
  c.measure([&] { read_boxes<<<blocks, readers, 0, c.stream()>>>(map, share, hashes.data()); });
}

void measure_copy(Case& c, unsigned blocks) {
  const auto source = c.input<Word>(std::size_t{blocks} * stages * box_words);
  const auto target = c.output<Word>(source.size());
  c.expect(target, source);
  const CUtensorMap from = map_of(source);
  const CUtensorMap to = map_of(target);
  c.measure([&] { copy_boxes<<<blocks, 1, 0, c.stream()>>>(from, to); });
}

void tma_bandwidth(Case& c) {
  require_hopper(c, read_boxes, "TMA");
  const auto variant = c.get<std::string>("variant");
  const auto blocks_for = [](std::size_t bytes, unsigned loads) {
    return static_cast<unsigned>(gpu::divide_up(bytes, std::size_t{loads} * box_bytes));
  };
  c.trials(5);
  c.drift(4, "cards of one model differ in their ways to memory");
  if (variant == "read") {
    constexpr unsigned loads = 4;
    const unsigned blocks = blocks_for(dram_array_bytes(c, 1), loads);
    measure_read(c, {blocks * loads, loads}, blocks, c.device().peaks.bandwidth);
  } else if (variant == "copy") {
    measure_copy(c, blocks_for(std::min(dram_array_bytes(c, 2), dram_array_bytes(c, 1) / 2), stages));
  } else {
    // A quarter of L2 fits even where each half of it keeps a copy.
    c.cache(Cache::hot);
    measure_read(c, {blocks_for(c.device().l2_bytes / 4, 1), 127},
                 gpu::resident_blocks(read_boxes, readers, c.device()), 0);
  }
}

constexpr unsigned ring_boxes = 256;

// The first word of each box names the next. The last word shows that all of the box had arrived.
__global__ void chase_boxes(const __grid_constant__ CUtensorMap map, unsigned bytes, unsigned laps,
                            Word* trail, long long* cycles) {
  if constexpr (compiling_for_hopper) {
    __shared__ Stages staged;
    staged.start();
    Word box = 0;
    Word hash = 0;
    for (unsigned lap = 0; lap < laps; ++lap) {
      const long long start = clock64();
#pragma unroll stages
      for (unsigned load = 0; load < ring_boxes; ++load) {
        staged.start_loading(load, map, box, bytes);
        staged.wait(load);
        box = staged.packet(load, 0).x;
        hash = hash * 31 + staged.packet(load, bytes / sizeof(uint4) - 1).w;
      }
      *cycles = clock64() - start;
    }
    *trail = hash;
  }
}

// The cache starts cold, so the first lap reads the DRAM, and the second L2.
void tma_latency(Case& c) {
  require_hopper(c, chase_boxes, "TMA");
  const auto bytes = static_cast<unsigned>(labelled_bytes(c.get<std::string>("box")));
  const unsigned laps = c.get<std::string>("memory") == "l2" ? 2 : 1;
  std::mt19937 random(c.seed());
  std::vector<Word> order(ring_boxes);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin() + 1, order.end(), random);
  std::vector<Word> words(ring_boxes * box_words);
  Word expected = 0;
  for (unsigned hop = 0; hop < ring_boxes; ++hop) {
    words[order[hop] * box_words] = order[(hop + 1) % ring_boxes];
    words[order[hop] * box_words + bytes / sizeof(Word) - 1] = random();
  }
  for (unsigned hop = 0; hop < laps * ring_boxes; ++hop)
    expected = expected * 31 + words[order[hop % ring_boxes] * box_words + bytes / sizeof(Word) - 1];

  const CUtensorMap map = map_of(c.input(words), bytes / row_bytes);
  const auto trail = c.output<Word>(1);
  const auto cycles = c.scratch<long long>(1);
  c.expect(trail, expected);
  c.bytes(0);
  c.trials(5);
  const Drift drift = laps == 1 ? dram_drift(12) : Drift{6, "cards differ in the distance to L2"};
  drift.declare(c);
  c.measure([&] { chase_boxes<<<1, 1, 0, c.stream()>>>(map, bytes, laps, trail.data(), cycles.data()); });
  c.metric("latency", static_cast<double>(cycles.download().front()) / ring_boxes, "cycles", Better::lower,
           drift.percent);
}

#else

void tma_bandwidth(Case& c) { skip_for_this_build(c); }
void tma_latency(Case& c) { skip_for_this_build(c); }

#endif

ASSAY_BENCH(tma_bandwidth)
    .name("TMABandwidth")
    .order(56)
    .weight(0.1)
    .choices("variant", {"read", "copy", "l2"});

ASSAY_BENCH(tma_latency)
    .name("TMALatency")
    .order(57)
    .weight(0.05)
    .choices("memory", {"l2", "dram"})
    .choices("box", size_labels({7, 14}));

}  // namespace
}  // namespace assay::suite

// One job in four forms. Each element takes one of two long paths, by its random sign.
//   uniform     the elements were grouped by path beforehand, untimed: the best that any form can do
//   divergent   a plain branch
//   predicated  no branch: both paths, then a choice
//   sorted      each block groups its elements by path, then branches
#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "suite/simt/paths.cuh"
#include "suite/simt/residency.cuh"

namespace assay::suite {
namespace {

constexpr int block_size = 512;  // sorting leaves one mixed warp in a block
constexpr int steps = 2048;

struct PathBySign {
  __device__ int operator()(std::size_t /*element*/, float start) const { return start < 0 ? 0 : 1; }
};

__device__ void branch_on_element(const float* starts, float* ends, std::size_t i, int length) {
  const float x = starts[i];
  ends[i] = branch_and_follow<2>(x, PathBySign()(i, x), length);
}

__global__ void uniform(const float* starts, float* ends, const std::size_t* order, int length) {
  branch_on_element(starts, ends, order[gpu::thread_index()], length);
}

__global__ void divergent(const float* starts, float* ends, int length) {
  branch_on_element(starts, ends, gpu::thread_index(), length);
}

__global__ void predicated(const float* starts, float* ends, int length) {
  const float x = starts[gpu::thread_index()];
  float if_negative = x;
  float if_positive = x;
#pragma unroll 1
  for (int done = 0; done < length; done += path_steps_unrolled) {
#pragma unroll
    for (int i = 0; i < path_steps_unrolled; ++i) {
      if_negative = path_step(if_negative, 0);
      if_positive = path_step(if_positive, 1);
    }
  }
  ends[gpu::thread_index()] = x < 0 ? if_negative : if_positive;
}

// Negative elements fill the block's list from the front, and the others from the back.
__global__ void sorted(const float* starts, float* ends, int length) {
  __shared__ unsigned list[block_size];
  __shared__ unsigned listed[2];
  if (threadIdx.x < 2) listed[threadIdx.x] = 0;
  __syncthreads();
  if (starts[gpu::thread_index()] < 0) {
    list[atomicAdd(&listed[0], 1U)] = threadIdx.x;
  } else {
    list[block_size - 1 - atomicAdd(&listed[1], 1U)] = threadIdx.x;
  }
  __syncthreads();
  branch_on_element(starts, ends, std::size_t{blockIdx.x} * block_size + list[threadIdx.x], length);
}

std::vector<std::size_t> negatives_first(const std::vector<float>& starts) {
  std::vector<std::size_t> order(starts.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_partition(order.begin(), order.end(), [&](std::size_t i) { return starts[i] < 0; });
  return order;
}

void simt_performance(Case& c) {
  const auto starts = growth_starts<float>(c, occupancy_elements(c, 4, block_size));
  const auto ends = checked_ends(c, starts, PathBySign(), steps);
  const auto measure = [&](auto kernel, auto... more) {
    c.measure([&] {
      kernel<<<starts.size() / block_size, block_size, 0, c.stream()>>>(starts.data(), ends.data(), more...);
    });
  };
  const auto form = c.get<std::string>("form");
  if (form == "uniform") measure(uniform, c.input(negatives_first(starts.host())).data(), steps);
  if (form == "divergent") measure(divergent, steps);
  if (form == "predicated") measure(predicated, steps);
  if (form == "sorted") measure(sorted, steps);
}

ASSAY_BENCH(simt_performance)
    .name("SIMT_Performance")
    .order(45)
    .weight(0.1)
    .choices("form", {"uniform", "divergent", "predicated", "sorted"});

}  // namespace
}  // namespace assay::suite

// Branches of equal cost. A path is a chain of dependent multiply-adds that grows a value at a rate of its
// own, so a wrong path, a missing step or a flipped bit changes the result. Its starts come from
// `growth_starts`.
#pragma once

#include <cmath>
#include <cstddef>

#include "assay/assay.hpp"
#include "suite/common/growth.cuh"

namespace assay::suite {

constexpr int path_steps_unrolled = 64;

constexpr int most_path_steps = 8193;

// Of up to 32 paths, the last grows the fastest.
template <class T>
__device__ T path_step(T x, int path) {
  return grown(x, static_cast<T>(33 + path) * growth_rate<T>(64 * most_path_steps));
}

// The compiler cannot predicate or merge loops of unknown length, so each path stays a branch of its own.
template <int Path>
__device__ float follow(float x, int steps) {
#pragma unroll 1
  for (int done = 0; done < steps; done += path_steps_unrolled) {
#pragma unroll
    for (int i = 0; i < path_steps_unrolled; ++i) x = path_step(x, Path);
  }
  return x;
}

// Branches to one of `Count` paths, by halving.
template <int Count, int First = 0>
__device__ float branch_and_follow(float x, int path, int steps) {
  if constexpr (Count == 1) {
    return follow<First>(x, steps);
  } else {
    if (path < First + Count / 2) return branch_and_follow<Count / 2, First>(x, path, steps);
    return branch_and_follow<Count / 2, First + Count / 2>(x, path, steps);
  }
}

// The array is in rows, which take the paths in turn. A row is many warps long: with each warp on a path of
// its own, even uniform code would wait for the instruction cache.
constexpr int row_size = 512;

struct PathByRow {
  int paths;
  template <class T>
  __device__ int operator()(std::size_t element, T /*start*/) const {
    return static_cast<int>(element / row_size) & (paths - 1);
  }
};

// Lanes trade elements with neighbouring rows, so that a warp holds `ways` rows' paths: a power of two.
__device__ inline std::size_t element_among_rows(std::size_t thread, int ways) {
  return thread ^ ((thread & (ways - 1U)) * row_size);
}

// The reference has no branches: the path is data.
template <class T, class PathOf>
__global__ void reference_ends(const T* starts, T* ends, std::size_t size, PathOf path_of, int steps) {
  for (std::size_t i = gpu::thread_index(); i < size; i += gpu::thread_count()) {
    T x = starts[i];
    const int path = path_of(i, x);
    for (int step = 0; step < steps; ++step) x = path_step(x, path);
    ends[i] = x;
  }
}

// Declares the output, its check and the useful work. The data stays in the cache.
template <class T, class PathOf>
Buffer<T> checked_ends(Case& c, const Buffer<T>& starts, PathOf path_of, int steps) {
  const auto ends = c.output<T>(starts.size());
  const auto expected = c.scratch<T>(starts.size());
  launch_plainly(c, reference_ends<T, PathOf>, starts.data(), expected.data(), starts.size(), path_of, steps);
  c.expect(ends, expected);
  const Peaks& peaks = c.device().peaks;
  c.flops(2.0 * steps * static_cast<double>(starts.size()), sizeof(T) == 8 ? peaks.f64 : peaks.f32);
  c.bytes(0);
  c.cache(Cache::hot);
  return ends;
}

}  // namespace assay::suite

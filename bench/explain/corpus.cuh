// Kernels on which --explain is scored. Each has one planted cause, and a twin in which only that is mended.
#pragma once

#include <cuda_runtime.h>

#include <functional>
#include <string>
#include <vector>

namespace corpus {

constexpr int side = 8192;
constexpr int count = side * side;
constexpr int threads = 256;
// A kernel must not ask for more resident blocks than the compiler's target can hold.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
constexpr int most_blocks = 2048 / threads;
#else
constexpr int most_blocks = 1024 / threads;
#endif

// Each array has `count` elements. `x` is uniform in [0, 1), and `keys` has random bits.
struct Arrays {
  const float* x;
  const unsigned* keys;
  float* y;
  cudaStream_t stream;
};

using Call = std::function<void(const Arrays&)>;

struct Entry {
  std::string name;
  std::string cause;  // empty for tuned code, which has no twin
  Call call;
  Call mended;
};

std::vector<Entry> planted();
std::vector<Entry> held_out();
std::vector<Entry> tuned();

// Returns a call of a kernel that takes the arrays and nothing else.
inline Call launch(void (*kernel)(Arrays), dim3 grid, dim3 block = threads, int shared_bytes = 0) {
  return [=](const Arrays& a) {
    if (shared_bytes > 48 << 10)
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
    kernel<<<grid, block, shared_bytes, a.stream>>>(a);
  };
}

__device__ inline int thread_index() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }
__device__ inline int thread_count() { return static_cast<int>(gridDim.x * blockDim.x); }
__device__ inline int lane() { return static_cast<int>(threadIdx.x % 32); }

__device__ inline float warp_sum(float value) {
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(~0U, value, step);
  return value;
}

}  // namespace corpus

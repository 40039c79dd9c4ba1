// A second set of kernels, which were first run after the rules had been written.
#include <cuda_fp16.h>

#include "corpus.cuh"

namespace corpus {
namespace {

// Uncoalesced accesses.

template <bool lanes_along_rows>
__global__ void five_point_stencil(Arrays a) {
  constexpr int n = 4096;
  const int row = lanes_along_rows ? thread_index() / n : thread_index() % n;
  const int column = lanes_along_rows ? thread_index() % n : thread_index() / n;
  const int i = (row + 1) * n + column;
  a.y[i] = a.x[i - n] + a.x[i - 1] + a.x[i + 1] + a.x[i + n] - 4 * a.x[i];
}

template <bool as_structures>
__global__ void move_particles(Arrays a) {
  const auto at = [](int field) {
    return as_structures ? thread_index() * 16 + field : field * thread_count() + thread_index();
  };
  for (int axis = 0; axis < 3; ++axis) a.y[at(axis)] = a.x[at(axis)] + 0.01F * a.x[at(axis + 8)];
}

template <int stride>
__global__ void store_halves(Arrays a) {
  reinterpret_cast<__half*>(a.y)[thread_index() * stride] = a.x[thread_index()];
}

template <bool shuffled>
__global__ void gather(Arrays a) {
  const unsigned key = a.keys[thread_index()];
  a.y[thread_index()] = a.x[shuffled ? key % count : thread_index() + (key == 0 ? 1 : 0)];
}

// Bank conflicts.

template <int pad>
__global__ void multiply_by_transposed(Arrays a) {
  constexpr int n = 1024;
  __shared__ float left[32][32];
  __shared__ float right[32][32 + pad];
  float sum = 0;
  for (unsigned start = 0; start < n; start += 32) {
    left[threadIdx.y][threadIdx.x] = a.x[(blockIdx.y * 32 + threadIdx.y) * n + start + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = a.x[(n + blockIdx.x * 32 + threadIdx.y) * n + start + threadIdx.x];
    __syncthreads();
    for (int k = 0; k < 32; ++k) sum += left[threadIdx.y][k] * right[threadIdx.x][k];
    __syncthreads();
  }
  a.y[(blockIdx.y * 32 + threadIdx.y) * n + blockIdx.x * 32 + threadIdx.x] = sum;
}

template <int length>
__global__ void scan_rows_in_shared(Arrays a) {
  __shared__ float rows[128][length];
  const unsigned first = blockIdx.x * 128 * 64;
  for (unsigned i = threadIdx.x; i < 128 * 64; i += 128) rows[i / 64][i % 64] = a.x[first + i];
  __syncthreads();
  volatile float* own = rows[threadIdx.x];
  float sum = 0;
  for (int k = 0; k < 64; ++k) own[k] = sum += own[k];
  __syncthreads();
  for (unsigned i = threadIdx.x; i < 128 * 64; i += 128) a.y[first + i] = rows[i / 64][i % 64];
}

template <bool interleaved>
__global__ void evaluate_own_polynomial(Arrays a) {
  __shared__ volatile float terms[8 * threads];
  const auto at = [](unsigned k) { return interleaved ? threadIdx.x * 8 + k : k * threads + threadIdx.x; };
  const float x = a.x[thread_index()];
  for (unsigned k = 0; k < 8; ++k) terms[at(k)] = x + static_cast<float>(k);
  float sum = 0;
  for (unsigned k = 0; k < 96; ++k) sum = sum * x + terms[at(k % 8)];
  a.y[thread_index()] = sum;
}

// Divergence. Each twin has the same items, sorted so that a warp's are alike.

template <bool mixed>
__device__ unsigned key_of(const Arrays& a) {
  return a.keys[mixed ? thread_index() : thread_index() / 32];
}

template <bool mixed>
__global__ void count_collatz_steps(Arrays a) {
  const unsigned key = key_of<mixed>(a);
  unsigned value = key;
  for (unsigned k = 0; k < (key % 8 == 0 ? 900U : 20U); ++k)
    value = value % 2 == 0 ? value / 2 : 3 * value + 1;
  a.y[thread_index()] = static_cast<float>(value);
}

template <bool mixed>
__global__ void shade(Arrays a) {
  const unsigned material = key_of<mixed>(a) % 3;
  float v = a.x[thread_index()];
  if (material == 0) {
    for (int k = 0; k < 24; ++k) v = log1pf(v) + 0.3F;
  } else if (material == 1) {
    for (int k = 0; k < 24; ++k) v = erff(v) + 0.2F;
  } else {
    for (int k = 0; k < 24; ++k) v = atanf(v) + 0.1F;
  }
  a.y[thread_index()] = v;
}

template <int busy_lanes>
__global__ void hash_on_some_lanes(Arrays a) {
  if (lane() >= busy_lanes) return;
  const int i = thread_index() / 32 * busy_lanes + lane();
  unsigned h = a.keys[i];
  for (int k = 0; k < 200; ++k) h = (h ^ (h >> 13U)) * 2654435761U;
  a.y[i] = static_cast<float>(h);
}

// Local memory.

template <int unrolled>
__global__ void keep_the_largest(Arrays a) {
  float best[8] = {};
  for (int row = 0; row < 32; ++row) {
    float value = a.x[row * thread_count() + thread_index()];
#pragma unroll unrolled
    for (int k = 0; k < 8; ++k) {  // NOLINT(modernize-loop-convert): the index is the planted cause
      const float old = best[k];
      best[k] = fmaxf(old, value);
      value = fminf(old, value);
    }
  }
  a.y[thread_index()] = best[7];
}

template <int least_blocks>
__global__ __launch_bounds__(threads, least_blocks < most_blocks
                                          ? least_blocks
                                          : most_blocks) void outer_products(Arrays a) {
  float sums[8][8] = {};
#pragma unroll 1
  for (int k = 0; k < 64; ++k) {
    float column[8];
    for (int i = 0; i < 8; ++i) column[i] = a.x[(k * 8 + i) * threads + threadIdx.x];
    for (int i = 0; i < 64; ++i) sums[i / 8][i % 8] += (column[i / 8] + 1) * column[i % 8];
  }
  float total = 0;
  for (int i = 0; i < 64; ++i) total += sums[i / 8][i % 8];
  a.y[thread_index()] = total;
}

// Atomics.

template <bool by_warps>
__global__ void add_to_segments(Arrays a) {
  const float product = a.x[thread_index()] * a.x[count / 2 + thread_index()];
  const float value = by_warps ? warp_sum(product) : product;
  if (!by_warps || lane() == 0) atomicAdd(a.y + thread_index() / 4096, value);
}

template <bool looks_first>
__global__ void find_largest_by_swapping(Arrays a) {
  auto* largest = reinterpret_cast<unsigned long long*>(a.y);
  const unsigned long long key = a.keys[thread_index()];
  if (!looks_first || key > *largest) atomicCAS(largest, key - 1, key);
  if (!looks_first || key > *largest) atomicMax(largest, key);
}

template <unsigned copies>
__global__ void add_to_shared_bins(Arrays a) {
  __shared__ float bins[4 * copies];
  for (unsigned i = threadIdx.x; i < 4 * copies; i += threads) bins[i] = 0;
  __syncthreads();
  for (int i = thread_index(); i < count / 8; i += thread_count())
    atomicAdd(bins + a.keys[i] % 4 * copies + threadIdx.x % copies, a.x[i]);
  __syncthreads();
  if (threadIdx.x < 4 * copies) a.y[thread_index()] = bins[threadIdx.x];
}

// Small grids and low occupancy.

__global__ void sum_columns(Arrays a) {
  constexpr int columns = 2048;
  const int rows = 4096 / (thread_count() / columns);
  const float* x = a.x + thread_index() / columns * rows * columns + thread_index() % columns;
  float sum = 0;
  for (int row = 0; row < rows; ++row) sum += x[row * columns];
  a.y[thread_index()] = sum;
}

__global__ void apply_gelu(Arrays a) {
  for (int i = thread_index(); i < count / 8; i += thread_count()) a.y[i] = a.x[i] * normcdff(a.x[i]);
}

__global__ void add_vectors(Arrays a) {
  const auto* x = reinterpret_cast<const float2*>(a.x);
  for (int i = thread_index(); i < count / 8; i += thread_count())
    reinterpret_cast<float2*>(a.y)[i] = {x[i].x + x[i + count / 4].x, x[i].y + x[i + count / 4].y};
}

__global__ void step_generators(Arrays a) {
  unsigned state = a.keys[thread_index()];
  for (int k = 0; k < 1024; ++k) state = (state ^ (state >> 7U)) * 747796405U;
  a.y[thread_index()] = static_cast<float>(state);
}

// Slow pipes.

template <class Real>
__global__ void soft_plus(Arrays a) {
  const Real x = a.x[thread_index()];
  a.y[thread_index()] = static_cast<float>(log(exp(x) + 1) * tanh(x) + sin(x));
}

template <bool multiplies>
__global__ void divide_by_roots(Arrays a) {
  const float x = a.x[thread_index()] + 1;
  const float root = rsqrtf(x);
  float sum = 0;
#pragma unroll
  for (int k = 1; k <= 64; ++k) {
    const auto square = static_cast<float>(k * k);
    sum += multiplies ? root * (1.F / static_cast<float>(k)) : rsqrtf(x * square);
  }
  a.y[thread_index()] = sum;
}

template <bool counts_in_float>
__global__ void integrate(Arrays a) {
  const int first = static_cast<int>(a.keys[thread_index()] % 1024);
  auto position = static_cast<double>(first);
  auto place = static_cast<float>(first);
  float sum = 0;
  for (int k = 0; k < 128; ++k)
    sum = sum * 0.5F + (counts_in_float ? place += 0.5F : static_cast<float>(position += 0.5));
  a.y[thread_index()] = sum;
}

// Launches.

__global__ void add_rows(float* y, const float* x, int rows) {
  float sum = y[thread_index()];
  for (int row = 0; row < rows; ++row) sum = 0.5F * sum + x[row * thread_count() + thread_index()];
  y[thread_index()] = sum;
}

Call row_by_row(int launches, int rows, int blocks) {
  return [=](const Arrays& a) {
    for (int i = 0; i < launches; ++i)
      add_rows<<<blocks, threads, 0, a.stream>>>(a.y, a.x + i * rows * blocks * threads, rows);
  };
}

Call item_by_item(int launches, int blocks) {
  return [=](const Arrays& a) {
    for (int i = 0; i < launches; ++i)
      add_rows<<<blocks, threads, 0, a.stream>>>(a.y + i * blocks * threads, a.x + i * blocks * threads, 1);
  };
}

}  // namespace

std::vector<Entry> held_out() {
  constexpr int all = count / threads;
  const dim3 square(32, 32);
  return {
      {"stencil_by_columns", "uncoalesced", launch(five_point_stencil<false>, all / 4),
       launch(five_point_stencil<true>, all / 4)},
      {"particle_structures", "uncoalesced", launch(move_particles<true>, all / 16),
       launch(move_particles<false>, all / 16)},
      {"strided_halves", "uncoalesced", launch(store_halves<16>, all / 8), launch(store_halves<1>, all / 8)},
      {"shuffled_gather", "uncoalesced", launch(gather<true>, all / 4), launch(gather<false>, all / 4)},
      {"transposed_operand", "bank_conflicts", launch(multiply_by_transposed<0>, square, square),
       launch(multiply_by_transposed<1>, square, square)},
      {"rows_in_shared", "bank_conflicts", launch(scan_rows_in_shared<64>, 4096, 128),
       launch(scan_rows_in_shared<65>, 4096, 128)},
      {"interleaved_terms", "bank_conflicts", launch(evaluate_own_polynomial<true>, all / 32),
       launch(evaluate_own_polynomial<false>, all / 32)},
      {"collatz", "divergence", launch(count_collatz_steps<true>, all / 32),
       launch(count_collatz_steps<false>, all / 32)},
      {"materials", "divergence", launch(shade<true>, all / 32), launch(shade<false>, all / 32)},
      {"idle_lanes", "divergence", launch(hash_on_some_lanes<8>, all / 8),
       launch(hash_on_some_lanes<32>, all / 32)},
      {"insertion", "local_memory", launch(keep_the_largest<1>, 4096), launch(keep_the_largest<8>, 4096)},
      {"spilled_sums", "local_memory", launch(outer_products<6>, 2048), launch(outer_products<2>, 2048)},
      {"segment_sums", "atomic_contention", launch(add_to_segments<false>, all / 8),
       launch(add_to_segments<true>, all / 8)},
      {"one_maximum", "atomic_contention", launch(find_largest_by_swapping<false>, all / 64),
       launch(find_largest_by_swapping<true>, all / 64)},
      {"shared_bins", "atomic_contention", launch(add_to_shared_bins<1>, 1024),
       launch(add_to_shared_bins<threads>, 1024)},
      {"thread_a_column", "small_grid", launch(sum_columns, 8), launch(sum_columns, 1024)},
      {"gelu_in_48_blocks", "small_grid", launch(apply_gelu, 48, 512), launch(apply_gelu, 2048, 512)},
      {"add_in_4_blocks", "small_grid", launch(add_vectors, 4, 1024), launch(add_vectors, 2048, 1024)},
      {"gelu_with_much_shared", "low_occupancy", launch(apply_gelu, 4096, 256, 160 << 10),
       launch(apply_gelu, 4096, 256)},
      {"add_with_much_shared", "low_occupancy", launch(add_vectors, 16384, 64, 48 << 10),
       launch(add_vectors, 16384, 64)},
      {"generators_with_much_shared", "low_occupancy", launch(step_generators, 8192, 64, 120 << 10),
       launch(step_generators, 8192, 64)},
      {"double_functions", "slow_pipe", launch(soft_plus<double>, all / 4),
       launch(soft_plus<float>, all / 4)},
      {"many_roots", "slow_pipe", launch(divide_by_roots<false>, all / 8),
       launch(divide_by_roots<true>, all / 8)},
      {"double_counter", "slow_pipe", launch(integrate<false>, all / 16), launch(integrate<true>, all / 16)},
      {"row_by_row", "launch_bound", row_by_row(32, 1, 128), row_by_row(1, 32, 128)},
      {"item_by_item", "launch_bound", item_by_item(200, 2), item_by_item(1, 400)},
      {"four_items", "launch_bound", item_by_item(4, 32), item_by_item(1, 128)},
  };
}  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): the vector owns the functions

}  // namespace corpus

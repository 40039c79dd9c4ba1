// The kernels on which the rules were developed.
#include "corpus.cuh"

namespace corpus {
namespace {

// Uncoalesced accesses.

template <bool strided_stores>
__global__ void transpose_directly(Arrays a) {
  const int i = thread_index();
  const int across = i % side * side + i / side;
  a.y[strided_stores ? across : i] = a.x[strided_stores ? i : across];
}

template <class T, int pad>
__global__ void transpose_by_tiles(Arrays a) {
  __shared__ T tile[32][32 + pad];
  const auto* x = reinterpret_cast<const T*>(a.x);
  auto* y = reinterpret_cast<T*>(a.y);
  const unsigned width = gridDim.x * 32;
#pragma unroll
  for (unsigned r = 0; r < 32; r += 8)
    tile[r + threadIdx.y][threadIdx.x] =
        x[(blockIdx.y * 32 + r + threadIdx.y) * width + blockIdx.x * 32 + threadIdx.x];
  __syncthreads();
#pragma unroll
  for (unsigned r = 0; r < 32; r += 8)
    y[(blockIdx.x * 32 + r + threadIdx.y) * width + blockIdx.y * 32 + threadIdx.x] =
        tile[threadIdx.x][r + threadIdx.y];
}

template <int fields>
__global__ void scale_one_field(Arrays a) {
  const int first = static_cast<int>(blockIdx.x * 4 * threads + threadIdx.x);
  float values[4];
  for (int k = 0; k < 4; ++k) values[k] = a.x[(first + k * threads) * fields];
  for (int k = 0; k < 4; ++k) a.y[first + k * threads] = 2 * values[k];
}

constexpr int row_length = 256;

__global__ void sum_a_row_a_thread(Arrays a) {
  float sum = 0;
  for (int k = 0; k < row_length; ++k) sum += a.x[thread_index() * row_length + k];
  a.y[thread_index()] = sum;
}

__global__ void sum_a_row_a_warp(Arrays a) {
  const int row = thread_index() / 32;
  float sum = 0;
  for (int k = 0; k < row_length; k += 32) sum += a.x[row * row_length + k + lane()];
  sum = warp_sum(sum);
  if (lane() == 0) a.y[row] = sum;
}

template <bool by_chunks>
__global__ void copy_sixteen(Arrays a) {
  for (int k = 0; k < 16; ++k) {
    const int i = by_chunks ? thread_index() * 16 + k : thread_index() + k * thread_count();
    a.y[i] = a.x[i];
  }
}

template <bool lanes_along_rows>
__global__ void multiply_matrices(Arrays a) {
  constexpr int n = 1024;
  const int row = lanes_along_rows ? thread_index() / n : thread_index() % n;
  const int column = lanes_along_rows ? thread_index() % n : thread_index() / n;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a.x[row * n + k] * a.x[n * n + k * n + column];
  a.y[row * n + column] = sum;
}

// Bank conflicts.

template <int stride>
__global__ void look_up_in_shared(Arrays a) {
  __shared__ volatile float table[2048];
  for (unsigned k = threadIdx.x; k < 2048; k += threads) table[k] = a.x[k];
  __syncthreads();
  float sum = a.x[thread_index()];
#pragma unroll 16
  for (int k = 0; k < 256; ++k) sum = sum * 0.5F + table[lane() * stride + k];
  a.y[thread_index()] = sum;
}

template <bool row_a_thread>
__global__ void count_in_shared(Arrays a) {
  __shared__ float bins[16 * threads];
  const auto bin = [&](unsigned k) -> float& {
    return bins[row_a_thread ? threadIdx.x * 16 + k : k * threads + threadIdx.x];
  };
  for (unsigned k = 0; k < 16; ++k) bin(k) = 0;
  const float value = a.x[thread_index()];
#pragma unroll 8
  for (unsigned k = 0; k < 128; ++k) bin((k * 7 + blockIdx.x) % 16) += value;
  a.y[thread_index()] = bin(blockIdx.x % 16);
}

// Divergence.

__device__ float iterate(float value, int steps, float add) {
  for (int k = 0; k < steps; ++k) value = value * value * 0.25F + add;
  return value;
}

// Returns the same numbers for a block either way, but with `by_lane` they differ within a warp.
template <bool by_lane>
__device__ int pick(int kinds) {
  return (by_lane ? thread_index() : thread_index() / 32) % kinds;
}

template <bool by_lane>
__global__ void few_long_loops(Arrays a) {
  a.y[thread_index()] = iterate(a.x[thread_index()], pick<by_lane>(31) == 0 ? 2000 : 8, 0.1F);
}

template <bool by_lane>
__global__ void uneven_loops(Arrays a) {
  const int kind = pick<by_lane>(31);
  a.y[thread_index()] = iterate(a.x[thread_index()], kind * kind, 0.1F);
}

template <bool by_lane, int paths>
__global__ void take_a_path(Arrays a) {
  float v = a.x[thread_index()];
  switch (pick<by_lane>(paths)) {
    case 0:
      for (int k = 0; k < 256; ++k) v = v * v * 0.25F + 0.1F;
      break;
    case 1:
      for (int k = 0; k < 256; ++k) v = (v + 0.3F) * (v - 0.2F) * 0.1F;
      break;
    case 2:
      for (int k = 0; k < 256; ++k) v = v * (1 - v) * 3.1F;
      break;
    default:
      for (int k = 0; k < 256; ++k) v = 0.4F - v * v * 0.7F;
  }
  a.y[thread_index()] = v;
}

// Local memory.

template <bool indexed>
__global__ void count_privately(Arrays a) {
  float bins[4] = {};
#pragma unroll 4
  for (int i = thread_index(); i < count / 8; i += thread_count()) {
    unsigned key = a.keys[i];
    for (int k = 0; k < 16; ++k, key /= 4) {
      if (indexed) bins[key % 4] += 1;
      for (unsigned b = 0; b < 4 && !indexed; ++b) bins[b] += key % 4 == b ? 1 : 0;
    }
  }
  a.y[thread_index()] = bins[0] + 2 * bins[1] + 3 * bins[2] + 5 * bins[3];
}

template <int least_blocks>
__global__ __launch_bounds__(threads, least_blocks < most_blocks
                                          ? least_blocks
                                          : most_blocks) void mix_many_values(Arrays a) {
  constexpr int n = 56;
  float v[n];
  for (int k = 0; k < n; ++k) v[k] = a.x[thread_index() + k * threads];
#pragma unroll 1
  for (int round = 0; round < 64; ++round) {
#pragma unroll
    for (int k = 0; k < n; ++k) v[k] = v[k] * 0.5F + v[(k + 17) % n] * 0.25F;
  }
  float sum = 0;
  for (const float value : v) sum += value;
  a.y[thread_index()] = sum;
}

template <int unrolled>
__global__ void smooth_an_array(Arrays a) {
  float v[32];
  for (int k = 0; k < 32; ++k) v[k] = a.x[thread_index() + k * threads];
#pragma unroll 1
  for (int round = 0; round < 16; ++round) {
#pragma unroll unrolled
    for (int k = 0; k < 32; ++k) v[k] = v[k] * 0.5F + v[(k + 5) % 32];
  }
  a.y[thread_index()] = v[0] + v[31];
}

template <bool ring>
__global__ void filter_a_column(Arrays a) {
  float window[8] = {};
#pragma unroll 4
  for (int row = 0; row < 64; ++row) {
    const int i = row * thread_count() + thread_index();
    for (int k = 0; k < 7 && !ring; ++k) window[k] = window[k + 1];
    window[ring ? (row + blockIdx.x) % 8 : 7] = a.x[i];
    float sum = 0;
    for (int k = 0; k < 8; ++k) sum = sum * 0.5F + window[ring ? (row + blockIdx.x + 1 + k) % 8 : k];
    a.y[i] = sum;
  }
}

// Atomics.

constexpr int atomic_count = count / 64;

__global__ void add_to_one_sum(Arrays a) { atomicAdd(a.y, a.x[thread_index()]); }

template <int n>
__global__ void sum_by_blocks(Arrays a) {
  __shared__ float partial[32];
  float sum = 0;
  for (int i = thread_index(); i < n; i += thread_count()) sum += a.x[i];
  sum = warp_sum(sum);
  if (lane() == 0) partial[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  sum = warp_sum(threadIdx.x < blockDim.x / 32 ? partial[threadIdx.x] : 0);
  if (threadIdx.x == 0) atomicAdd(a.y, sum);
}

__global__ void add_to_a_shared_sum(Arrays a) {
  __shared__ float sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  for (int i = thread_index(); i < 4 * atomic_count; i += thread_count()) atomicAdd(&sum, a.x[i]);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(a.y, sum);
}

template <unsigned bins, bool in_shared>
__global__ void histogram(Arrays a) {
  __shared__ unsigned own[bins];
  auto* all = reinterpret_cast<unsigned*>(a.y);
  if (in_shared && threadIdx.x < bins) own[threadIdx.x] = 0;
  __syncthreads();
#pragma unroll 4
  for (int i = thread_index(); i < 8 * atomic_count; i += thread_count())
    atomicAdd((in_shared ? own : all) + a.keys[i] % bins, 1);
  __syncthreads();
  if (in_shared && threadIdx.x < bins) atomicAdd(all + threadIdx.x, own[threadIdx.x]);
}

// Small grids and low occupancy.

template <int n>
__global__ void copy_floats(Arrays a) {
  for (int i = thread_index(); i < n; i += thread_count()) a.y[i] = a.x[i];
}

template <int n>
__global__ void iterate_each(Arrays a) {
  for (int i = thread_index(); i < n; i += thread_count()) a.y[i] = iterate(a.x[i], 256, 0.1F);
}

__global__ void follow_keys(Arrays a) {
  unsigned at = thread_index() / 32;
  float sum = 0;
  for (int k = 0; k < 16; ++k) {
    at = a.keys[at * 32] % (count / 32);
    sum += a.x[at * 32 + lane()];
  }
  a.y[thread_index()] = sum;
}

// Slow pipes.

template <class Constant>
__global__ void damp(Arrays a) {
  float v = a.x[thread_index()];
  for (int k = 0; k < 64; ++k)
    v = static_cast<float>(v * static_cast<Constant>(0.1) + static_cast<Constant>(0.7));
  a.y[thread_index()] = v;
}

template <class Real>
__global__ void horner(Arrays a) {
  const Real x = a.x[thread_index()];
  Real sum = 0;
#pragma unroll
  for (int k = 0; k < 512; ++k) sum = sum * x + static_cast<Real>(k % 4 + 1);
  a.y[thread_index()] = static_cast<float>(sum);
}

template <bool by_recurrence>
__global__ void sum_sines(Arrays a) {
  const float x = a.x[thread_index()];
  const float twice_cosine = 2 * __cosf(x);
  float before = 0;
  float sine = __sinf(x);
  float sum = 0;
#pragma unroll
  for (int k = 2; k < 130; ++k) {
    sum += sine;
    const float next = by_recurrence ? twice_cosine * sine - before : __sinf(static_cast<float>(k) * x);
    before = sine;
    sine = next;
  }
  a.y[thread_index()] = sum;
}

template <bool by_adding>
__global__ void round_repeatedly(Arrays a) {
  constexpr float shift = 12582912;  // adding it pushes the fraction out of a float
  float v = a.x[thread_index()] * 1000;
#pragma unroll
  for (int k = 0; k < 64; ++k)
    v = by_adding ? __fadd_rn(v * 1.01F + shift, -shift) : static_cast<float>(__float2int_rn(v * 1.01F));
  a.y[thread_index()] = v;
}

// Launches.

__global__ void add_ones(float* y, const float* x, int steps) {
  float v = x[thread_index()];
  for (int k = 0; k < steps; ++k) v = v * 0.5F + 1;
  y[thread_index()] = v;
}

Call in_steps(int launches, int steps) {
  return [=](const Arrays& a) {
    for (int i = 0; i < launches; ++i)
      add_ones<<<256, threads, 0, a.stream>>>(a.y, i == 0 ? a.x : a.y, steps);
  };
}

Call in_slices(int launches, int blocks) {
  return [=](const Arrays& a) {
    for (int i = 0; i < launches; ++i)
      add_ones<<<blocks, threads, 0, a.stream>>>(a.y + i * blocks * threads, a.x + i * blocks * threads, 1);
  };
}

}  // namespace

std::vector<Entry> planted() {
  constexpr int all = count / threads;
  constexpr int some = all / 32;
  const dim3 tiles(side / 32, side / 32);
  const dim3 fewer_tiles(side / 64, side / 64);
  const dim3 tile(32, 8);
  const Call padded = launch(transpose_by_tiles<float, 1>, tiles, tile);
  return {
      {"strided_stores", "uncoalesced", launch(transpose_directly<true>, all), padded},
      {"strided_loads", "uncoalesced", launch(transpose_directly<false>, all), padded},
      {"one_field_of_8", "uncoalesced", launch(scale_one_field<8>, all / 32),
       launch(scale_one_field<1>, all / 32)},
      {"one_field_of_3", "uncoalesced", launch(scale_one_field<3>, all / 16),
       launch(scale_one_field<1>, all / 16)},
      {"row_a_thread", "uncoalesced", launch(sum_a_row_a_thread, all / row_length),
       launch(sum_a_row_a_warp, all / row_length * 32)},
      {"chunk_a_thread", "uncoalesced", launch(copy_sixteen<true>, all / 16),
       launch(copy_sixteen<false>, all / 16)},
      {"product_by_columns", "uncoalesced", launch(multiply_matrices<false>, 4096),
       launch(multiply_matrices<true>, 4096)},
      {"unpadded_tile", "bank_conflicts", launch(transpose_by_tiles<float, 0>, tiles, tile), padded},
      {"unpadded_doubles", "bank_conflicts", launch(transpose_by_tiles<double, 0>, fewer_tiles, tile),
       launch(transpose_by_tiles<double, 1>, fewer_tiles, tile)},
      {"table_stride_32", "bank_conflicts", launch(look_up_in_shared<32>, some / 4),
       launch(look_up_in_shared<33>, some / 4)},
      {"table_stride_2", "bank_conflicts", launch(look_up_in_shared<2>, some),
       launch(look_up_in_shared<1>, some)},
      {"shared_row_a_thread", "bank_conflicts", launch(count_in_shared<true>, some / 2),
       launch(count_in_shared<false>, some / 2)},
      {"few_long_loops", "divergence", launch(few_long_loops<true>, some),
       launch(few_long_loops<false>, some)},
      {"uneven_loops", "divergence", launch(uneven_loops<true>, some), launch(uneven_loops<false>, some)},
      {"four_paths", "divergence", launch(take_a_path<true, 4>, some), launch(take_a_path<false, 4>, some)},
      {"two_paths", "divergence", launch(take_a_path<true, 2>, some), launch(take_a_path<false, 2>, some)},
      {"indexed_bins", "local_memory", launch(count_privately<true>, 2048),
       launch(count_privately<false>, 2048)},
      {"spills", "local_memory", launch(mix_many_values<8>, 2048), launch(mix_many_values<2>, 2048)},
      {"rolled_loop", "local_memory", launch(smooth_an_array<4>, 4096), launch(smooth_an_array<32>, 4096)},
      {"ring_buffer", "local_memory", launch(filter_a_column<true>, 2048),
       launch(filter_a_column<false>, 2048)},
      {"one_sum", "atomic_contention", launch(add_to_one_sum, atomic_count / threads),
       launch(sum_by_blocks<atomic_count>, 512)},
      {"shared_sum", "atomic_contention", launch(add_to_a_shared_sum, 1024),
       launch(sum_by_blocks<4 * atomic_count>, 1024)},
      {"histogram_16", "atomic_contention", launch(histogram<16, false>, 1024),
       launch(histogram<16, true>, 1024)},
      {"histogram_256", "atomic_contention", launch(histogram<256, false>, 1024),
       launch(histogram<256, true>, 1024)},
      {"copy_in_16_blocks", "small_grid", launch(copy_floats<count / 16>, 16),
       launch(copy_floats<count / 16>, 4096)},
      {"loop_in_32_blocks", "small_grid", launch(iterate_each<count / 64>, 32, 1024),
       launch(iterate_each<count / 64>, 1024, 1024)},
      {"sum_in_one_block", "small_grid", launch(sum_by_blocks<count / 16>, 1, 1024),
       launch(sum_by_blocks<count / 16>, 256, 1024)},
      {"copy_in_thin_grid", "small_grid", launch(copy_floats<count / 4>, 132, 128),
       launch(copy_floats<count / 4>, 16384, 128)},
      {"copy_with_much_shared", "low_occupancy", launch(copy_floats<count / 4>, 8192, 128, 100 << 10),
       launch(copy_floats<count / 4>, 8192, 128)},
      {"loop_with_much_shared", "low_occupancy", launch(iterate_each<count / 64>, 4096, 128, 200 << 10),
       launch(iterate_each<count / 64>, 4096, 128)},
      {"chase_with_much_shared", "low_occupancy", launch(follow_keys, 8192, 128, 70 << 10),
       launch(follow_keys, 8192, 128)},
      {"blocks_of_one_warp", "low_occupancy", launch(copy_floats<count / 4>, count / 128, 32),
       launch(copy_floats<count / 4>, count / 1024, 256)},
      {"double_constants", "slow_pipe", launch(damp<double>, some * 4), launch(damp<float>, some * 4)},
      {"double_polynomial", "slow_pipe", launch(horner<double>, some * 2), launch(horner<float>, some * 2)},
      {"many_sines", "slow_pipe", launch(sum_sines<false>, some * 2), launch(sum_sines<true>, some * 2)},
      {"conversions", "slow_pipe", launch(round_repeatedly<false>, some * 4),
       launch(round_repeatedly<true>, some * 4)},
      {"ten_steps", "launch_bound", in_steps(10, 1), in_steps(1, 10)},
      {"fifty_slices", "launch_bound", in_slices(50, 16), in_slices(1, 800)},
      {"twenty_slices", "launch_bound", in_slices(20, 256), in_slices(1, 5120)},
  };
}

}  // namespace corpus

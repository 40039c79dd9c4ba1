// A matrix product on the ordinary arithmetic units. Each block makes one tile of the product. It walks along
// the shared dimension in slabs, and fetches the next slab while it multiplies this one.
#pragma once

#include "gpu/kernel.cuh"
#include "suite/common/packet.cuh"

namespace assay::suite {

template <class T, int Rows, int Columns, int Depth, int ThreadRows, int ThreadColumns, int BlocksTogether>
struct GemmTiling {
  using Element = T;
  static constexpr int rows = Rows;
  static constexpr int columns = Columns;
  static constexpr int depth = Depth;
  static constexpr int thread_rows = ThreadRows;
  static constexpr int thread_columns = ThreadColumns;
  static constexpr int blocks_together = BlocksTogether;  // on one multiprocessor, which caps the registers
  static constexpr int threads_down = Rows / ThreadRows;
  static constexpr int threads_across = Columns / ThreadColumns;
  static constexpr int threads = threads_down * threads_across;
};

namespace gemm {

// A is stored transposed, so that a thread's rows are contiguous. The padding spreads those stores over the
// banks.
template <class Tiling, class T = typename Tiling::Element>
struct alignas(16) Slab {
  T a[Tiling::depth][Tiling::rows + Packet<T>::size];
  T b[Tiling::depth][Tiling::columns];
};

// One thread's share of a slab, on its way from global to shared memory.
template <class Tiling, class T = typename Tiling::Element>
class SlabLoader {
 public:
  __device__ SlabLoader(const T* a, const T* b, int n)
      : a_(a + static_cast<std::size_t>(blockIdx.y * Tiling::rows + a_row()) * n + a_column()),
        b_(b + static_cast<std::size_t>(b_row()) * n + blockIdx.x * Tiling::columns + b_column()),
        n_(n) {}

  __device__ void fetch_next() {
#pragma unroll
    for (int i = 0; i < a_passes; ++i) a_packets_[i] = *packets(a_ + i * a_rows_a_pass * n_);
#pragma unroll
    for (int i = 0; i < b_passes; ++i) b_packets_[i] = *packets(b_ + i * b_rows_a_pass * n_);
    a_ += Tiling::depth;
    b_ += Tiling::depth * n_;
  }

  __device__ void store(Slab<Tiling>& slab) const {
#pragma unroll
    for (int i = 0; i < a_passes * lanes; ++i) {
      slab.a[a_column() + i % lanes][a_row() + i / lanes * a_rows_a_pass] =
          a_packets_[i / lanes].lanes[i % lanes];
    }
#pragma unroll
    for (int i = 0; i < b_passes; ++i)
      *packets(&slab.b[b_row() + i * b_rows_a_pass][b_column()]) = b_packets_[i];
  }

 private:
  static constexpr int lanes = Packet<T>::size;
  static constexpr int a_rows_a_pass = Tiling::threads * lanes / Tiling::depth;
  static constexpr int b_rows_a_pass = Tiling::threads * lanes / Tiling::columns;
  static constexpr int a_passes = Tiling::rows / a_rows_a_pass;
  static constexpr int b_passes = Tiling::depth / b_rows_a_pass;

  static __device__ unsigned a_row() { return threadIdx.x * lanes / Tiling::depth; }
  static __device__ unsigned a_column() { return threadIdx.x * lanes % Tiling::depth; }
  static __device__ unsigned b_row() { return threadIdx.x * lanes / Tiling::columns; }
  static __device__ unsigned b_column() { return threadIdx.x * lanes % Tiling::columns; }

  const T* a_;
  const T* b_;
  int n_;
  Packet<T> a_packets_[a_passes];
  Packet<T> b_packets_[b_passes];
};

// A thread's rows or columns of the tile. They come in packets, spaced so that a warp reads contiguous
// memory.
template <class T, int Size, int Threads>
struct Strip {
  static constexpr int lanes = Packet<T>::size;
  Packet<T> parts[Size / lanes];

  static __device__ unsigned position(unsigned thread, int i) {
    return (i / lanes * Threads + thread) * lanes + i % lanes;
  }
  __device__ T& operator[](int i) { return parts[i / lanes].lanes[i % lanes]; }
  __device__ void load(const T* line, unsigned thread) {
#pragma unroll
    for (int i = 0; i < Size; i += lanes) parts[i / lanes] = *packets(line + position(thread, i));
  }
  __device__ void store(T* line, unsigned thread) const {
#pragma unroll
    for (int i = 0; i < Size; i += lanes) *packets(line + position(thread, i)) = parts[i / lanes];
  }
};

}  // namespace gemm

// Square, row-major matrices whose size is a multiple of the tile's. The grid is columns by rows of tiles.
template <class Tiling, class T = typename Tiling::Element>
__global__ void __launch_bounds__(Tiling::threads, Tiling::blocks_together)
    tiled_gemm(const T* __restrict__ a, const T* __restrict__ b, T* __restrict__ product, int n) {
  using Column = gemm::Strip<T, Tiling::thread_rows, Tiling::threads_down>;
  using Row = gemm::Strip<T, Tiling::thread_columns, Tiling::threads_across>;
  __shared__ gemm::Slab<Tiling> slabs[2];

  // 32 neighbouring threads cover 4 by 8 places, which needs the fewest reads of shared memory.
  const unsigned patch = threadIdx.x / 32;
  const unsigned across = patch % (Tiling::threads_across / 8) * 8 + threadIdx.x / 2 % 8;
  const unsigned down =
      patch / (Tiling::threads_across / 8) * 4 + threadIdx.x % 32 / 16 * 2 + threadIdx.x % 2;

  gemm::SlabLoader<Tiling> loader(a, b, n);
  loader.fetch_next();
  loader.store(slabs[0]);
  __syncthreads();

  Row sums[Tiling::thread_rows] = {};
  Column from_a[2];
  Row from_b[2];
  from_a[0].load(slabs[0].a[0], down);
  from_b[0].load(slabs[0].b[0], across);
  int current = 0;
  for (int left = n - Tiling::depth; left >= 0; left -= Tiling::depth) {
    if (left > 0) loader.fetch_next();
#pragma unroll
    for (int k = 0; k < Tiling::depth; ++k) {
      if (k == Tiling::depth - 1) {
        current ^= 1;
        loader.store(slabs[current]);
        __syncthreads();
      }
      from_a[(k + 1) % 2].load(slabs[current].a[(k + 1) % Tiling::depth], down);
      from_b[(k + 1) % 2].load(slabs[current].b[(k + 1) % Tiling::depth], across);
#pragma unroll
      for (int i = 0; i < Tiling::thread_rows * Tiling::thread_columns; ++i) {
        const int row = i / Tiling::thread_columns;
        const int column = i % Tiling::thread_columns;
        sums[row][column] = fma(from_a[k % 2][row], from_b[k % 2][column], sums[row][column]);
      }
    }
  }

#pragma unroll
  for (int i = 0; i < Tiling::thread_rows; ++i) {
    const std::size_t row = blockIdx.y * Tiling::rows + Column::position(down, i);
    sums[i].store(product + row * n + blockIdx.x * Tiling::columns, across);
  }
}

}  // namespace assay::suite

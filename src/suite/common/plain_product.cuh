// A batch of matrix products on the ordinary arithmetic units, for any types that convert to `Sum`.
#pragma once

#include <cstddef>

#include "assay/stream.hpp"
#include "gpu/kernel.cuh"

namespace assay::suite {

// Rows and columns are multiples of 64, and the depth is one of 16.
struct ProductShape {
  int batch;
  int rows;
  int columns;
  int depth;
};

// How B is stored. A and the product are stored by rows.
enum class Stored : bool { by_rows, by_columns };

namespace plain {

constexpr int tile = 64;
constexpr int slab = 16;  // and the threads on a side of a block
constexpr int own = tile / slab;

template <class Sum, Stored Order, class A, class B, class Product>
__global__ void __launch_bounds__(slab* slab)
    multiply(const A* a, const B* b, Product* product, ProductShape shape) {
  alignas(16) __shared__ Sum from_a[slab][tile + 4];
  alignas(16) __shared__ Sum from_b[slab][tile + 4];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const std::size_t member = blockIdx.z;
  const std::size_t first_row = member * shape.rows + blockIdx.y * tile;
  const std::size_t first_column = blockIdx.x * tile;
  b += member * shape.depth * shape.columns;

  Sum sums[own][own] = {};
  for (std::size_t first = 0; first < static_cast<std::size_t>(shape.depth); first += slab) {
    for (int i = 0; i < tile; i += slab) {
      // NOLINTBEGIN(bugprone-signed-char-misuse): these are numbers
      from_a[x][i + y] = static_cast<Sum>(a[(first_row + i + y) * shape.depth + first + x]);
      if constexpr (Order == Stored::by_columns) {
        from_b[x][i + y] = static_cast<Sum>(b[(first_column + i + y) * shape.depth + first + x]);
      } else {
        from_b[y][i + x] = static_cast<Sum>(b[(first + y) * shape.columns + first_column + i + x]);
      }
      // NOLINTEND(bugprone-signed-char-misuse)
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < slab; ++k) {
#pragma unroll
      for (int i = 0; i < own * own; ++i)
        sums[i / own][i % own] += from_a[k][y * own + i / own] * from_b[k][x * own + i % own];
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < own * own; ++i) {
    product[(first_row + y * own + i / own) * shape.columns + first_column + x * own + i % own] =
        static_cast<Product>(sums[i / own][i % own]);
  }
}

}  // namespace plain

template <class Sum, Stored Order, class A, class B, class Product>
void multiply_plainly(const A* a, const B* b, Product* product, ProductShape shape, Stream stream) {
  const dim3 tiles(shape.columns / plain::tile, shape.rows / plain::tile, shape.batch);
  plain::multiply<Sum, Order><<<tiles, dim3(plain::slab, plain::slab), 0, stream>>>(a, b, product, shape);
}

}  // namespace assay::suite

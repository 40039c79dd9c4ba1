// The grid that stencils and convolutions work on, and the reference for both.
#pragma once

#include <cstddef>
#include <vector>

#include "assay/case.hpp"
#include "base/portable.hpp"

namespace assay::suite {

struct Cell {
  int x;
  int y;
  int z;
};

// Square planes that wrap around in x and y. In z, the input has `halo` more planes at each end.
struct Grid {
  static constexpr int least_side = 128;
  static constexpr int depth_step = 32;

  int side;  // a power of two
  int depth;
  int halo;

  ASSAY_HOST_DEVICE int plane() const { return side * side; }
  ASSAY_HOST_DEVICE std::size_t cells() const { return static_cast<std::size_t>(plane()) * depth; }
  std::size_t input_cells() const { return static_cast<std::size_t>(plane()) * (depth + 2 * halo); }
  ASSAY_HOST_DEVICE int wrapped(int position) const { return position & (side - 1); }
  ASSAY_HOST_DEVICE std::size_t start_of(int z) const { return static_cast<std::size_t>(plane()) * z; }
  // An index of 32 bits takes half the instructions and registers of an address.
  ASSAY_HOST_DEVICE unsigned index_of(int x, int y, int z) const {
    return static_cast<unsigned>(plane()) * z + (wrapped(y) * side + wrapped(x));
  }

  // The first cell of a thread's brick of this size. Bricks are numbered down strips of `least_side` cells,
  // so a block's threads are neighbours in y too, and share what they read.
  ASSAY_HOST_DEVICE Cell corner_of(unsigned brick, Cell size) const {
    const unsigned across = least_side / size.x;
    const unsigned down = side / size.y;
    const unsigned strips = side / least_side;
    const unsigned strip = brick / across / down;
    return {static_cast<int>(strip % strips * across + brick % across) * size.x,
            static_cast<int>(brick / across % down) * size.y, static_cast<int>(strip / strips) * size.z};
  }
};

// Roughly a cube, of at least the configured number of elements, or else far larger than the L2 cache.
Grid grid_for(const DeviceInfo& device, int halo);

struct Tap {
  Cell offset;
  float weight;
};

// Expects each cell of `output` to be the weighted sum of these neighbours in `input`, which lies in [-1, 1].
void expect_weighted_sums(Case& c, Grid grid, const std::vector<Tap>& taps, const Buffer<float>& input,
                          const Buffer<float>& output);

}  // namespace assay::suite

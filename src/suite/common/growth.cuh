#pragma once

#include "suite/common/growth.hpp"
#include "suite/common/launch.cuh"

namespace assay::suite {

template <class T>
__global__ void leave_room_to_grow(T* values, std::size_t size) {
  for (std::size_t i = gpu::thread_index(); i < size; i += gpu::thread_count())
    values[i] = with_room_to_grow(values[i]);
}

// Returns an input of random values at which growing chains can start. They have both signs, and exponents on
// both sides of the bias.
template <class T>
Buffer<T> growth_starts(Case& c, std::size_t size) {
  const auto starts = c.input<T>(size, {-4, 4});
  launch_plainly(c, leave_room_to_grow<T>, starts.data(), size);
  return starts;
}

}  // namespace assay::suite

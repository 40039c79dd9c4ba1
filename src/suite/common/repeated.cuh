#pragma once

#include "suite/common/launch.cuh"

namespace assay::suite {

template <class T>
__global__ void repeat_pattern(const T* pattern, std::size_t period, T* copies, std::size_t size) {
  for (std::size_t i = gpu::thread_index(); i < size; i += gpu::thread_count())
    copies[i] = pattern[i % period];
}

// Returns `size` elements that repeat the pattern: the reference for many threads that do the same work.
template <class T>
Buffer<T> repeated(Case& c, const Buffer<T>& pattern, std::size_t size) {
  const auto copies = c.scratch<T>(size);
  launch_plainly(c, repeat_pattern<T>, pattern.data(), pattern.size(), copies.data(), size);
  return copies;
}

}  // namespace assay::suite

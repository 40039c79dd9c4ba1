// For checking an invariant of an output that is too large to download.
#pragma once

#include <cstdint>

#include "suite/common/launch.cuh"

namespace assay::suite {

template <class Term>
__global__ void add_terms(std::size_t count, Term term, unsigned long long* total) {
  unsigned long long sum = 0;
  for (std::size_t i = gpu::thread_index(); i < count; i += gpu::thread_count()) sum += term(i);
  sum = gpu::warp_sum(sum);
  if (gpu::is_first_lane()) atomicAdd(total, sum);
}

// term(0) + ... + term(count - 1), modulo 2^64.
template <class Term>
std::uint64_t device_sum(Case& c, std::size_t count, Term term) {
  const auto total = c.scratch<unsigned long long>(1);
  launch_plainly(c, add_terms<Term>, count, term, total.data());
  return total.download().front();
}

}  // namespace assay::suite

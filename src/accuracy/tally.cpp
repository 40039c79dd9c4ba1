#include "accuracy/tally.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

namespace assay::accuracy {

void Tally::merge(const Tally& other) {
  for (int i = 0; i < distance_buckets; ++i) counts.by_distance[i] += other.counts.by_distance[i];
  for (int i = 0; i < fault_kinds; ++i) {
    counts.by_fault[i] += other.counts.by_fault[i];
    worst_fault[i] = std::max(worst_fault[i], other.worst_fault[i]);
  }
  for (int i = 0; i < binades; ++i) worst_error[i] = std::max(worst_error[i], other.worst_error[i]);
  worst_distance = std::max(worst_distance, other.worst_distance);
  digest += other.digest;
}

Count Tally::inputs() const {
  const Count without_distance = counts.by_fault[static_cast<int>(Fault::wrong_nan)];
  return std::accumulate(std::begin(counts.by_distance), std::end(counts.by_distance), without_distance);
}

}  // namespace assay::accuracy

#include "accuracy/sweep/findings.hpp"

#include <numeric>
#include <tuple>

namespace assay::accuracy {

void Findings::keep_if_worse(int kind, const Finding& finding) {
  Finding& kept = worst[kind];
  if (std::tie(finding.score, finding.order) > std::tie(kept.score, kept.order)) kept = finding;
}

void Findings::merge(const Findings& later) {
  for (std::size_t i = 0; i < counts.size(); ++i) counts.at(i) += later.counts.at(i);
  digest += later.digest;
  settled_by_mpfr += later.settled_by_mpfr;
  undecided += later.undecided;
  microseconds += later.microseconds;
  for (const auto& [kind, finding] : later.worst) keep_if_worse(kind, finding);
  failures.insert(failures.end(), later.failures.begin(), later.failures.end());
  specials.insert(specials.end(), later.specials.begin(), later.specials.end());
}

std::uint64_t Findings::with_distance() const {
  return std::accumulate(counts.begin(), counts.begin() + distance_buckets, std::uint64_t{0});
}

std::uint64_t Findings::inputs() const {
  return with_distance() + counts[counted::wrong_nan] + counts[counted::flushed_result] +
         counts[counted::flushed_input] + counts[counted::unrepresentable] + undecided;
}

}  // namespace assay::accuracy

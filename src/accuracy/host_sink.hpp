#pragma once

#include <algorithm>

#include "accuracy/subject.hpp"

namespace assay::accuracy {

// Where a Scorer on the host puts what it finds. Each thread has its own.
struct HostSink {
  Findings findings;

  Tally& tally() { return findings.tally; }
  void defer(Deferred result) { findings.deferred.push_back(result); }
  void count_distance(int bucket) { ++tally().counts.by_distance[bucket]; }
  void count_fault(int kind) { ++tally().counts.by_fault[kind]; }
  static void raise(Key& worst, Key key) { worst = std::max(worst, key); }
  static Key best_of_group(Key key) { return key; }
  void add_totals(Count right, Count digest) {
    tally().counts.by_distance[0] += right;
    tally().digest += digest;
  }
};

}  // namespace assay::accuracy

// Compares workloads by timing them in turns, so that a change of clock or temperature meets them all alike.
#pragma once

#include <cstdint>
#include <optional>

#include "assay/options.hpp"
#include "measure/timing/stopping.hpp"

namespace assay::measure {

// The baseline's time divided by another workload's.
struct Speedup {
  struct Interval {
    double low;
    double high;
  };

  double median;
  // It holds the true value 99 times in 100, whenever the sampling stopped, and allows for what the buffers'
  // addresses and the timer's tick alone can cause. Fewer than 11 rounds give none.
  std::optional<Interval> interval;
};

enum class Buffers : std::uint8_t { shared, may_differ };

// Takes the two workloads' times in the same rounds. Returns nothing if no round has a time for both.
std::optional<Speedup> speedup_of(const Samples& rounds, const Samples& baseline_rounds, Buffers buffers);

// Samples in rounds until every median and every speed-up over the first workload is known, or for `seconds`.
// In a round, each workload has a turn in a shuffled order, and then another in the reverse order.
StoppingRule in_rounds(const Options& options, double seconds);

}  // namespace assay::measure

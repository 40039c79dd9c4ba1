// The pass that `--explain` adds. It makes calls of its own, after every timed one.
#pragma once

#include <functional>

#include "assay/record.hpp"
#include "measure/timing/sampler.hpp"

namespace assay::measure {

// How a workload is to be called again. Either may be null.
struct Replays {
  std::function<void()> preparation;  // runs before each reset
  std::function<void()> uncaptured;   // the call that the workload's graph was made from
};

// Traces a workload that has been timed, and then replays it under the hardware's counters. Each call comes
// after the workload's reset and flush. What cannot be read is listed in the profile's `unseen`.
Profile profile_of(Session& session, const Workload& workload, const Replays& replays, const Record& timed);

}  // namespace assay::measure

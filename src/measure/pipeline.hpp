// The one pipeline. Its passes are: check each workload, time them all under one timer, and check each again.
#pragma once

#include <functional>
#include <vector>

#include "assay/options.hpp"
#include "assay/record.hpp"
#include "measure/checking/checker.hpp"
#include "measure/timing/stopping.hpp"

namespace assay::measure {

// Returns a copy of `blank` for each workload, filled in. A wrong one gets no time, and does not stop the
// others. Either all of them are on the host's clock, or none is.
std::vector<Record> measure(Session& session, std::vector<CheckedWorkload> workloads, const Record& blank,
                            const Options& options, const StoppingRule& rule);

// A variant's record, and its time in each round if the rule has paired it with others.
struct Measured {
  Record record;
  Samples rounds;
  std::vector<gpu::Region> outputs;  // those that are known
};

// Does the same for versions of one computation, which share their memory. Whatever a wrong one has spoiled
// is put back. One whose first call throws is an `error`, or has the status `if_refused` if the GPU refused
// it.
std::vector<Measured> measure_variants(Session& session, std::vector<CheckedWorkload> workloads,
                                       const Record& blank, const Options& options, const StoppingRule& rule,
                                       Status if_refused = Status::error);

// Times a call that uses no GPU. The record's first metric is its time.
Record time_on_host(const std::function<void()>& call, const StoppingRule& rule);

}  // namespace assay::measure

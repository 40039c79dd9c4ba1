#pragma once

#include <functional>

#include "assay/options.hpp"
#include "assay/record.hpp"
#include "measure/checks.hpp"
#include "measure/sampler.hpp"

namespace assay::measure {

struct Job {
  Workload workload;
  // Runs between a checked call and its checks.
  std::function<void()> before_verifying = [] {};
};

// Checks, times and checks again, and fills in the record. A wrong result gets no time.
void measure(Session& session, Job job, Checks& checks, const Options& options, Record& record);

}  // namespace assay::measure

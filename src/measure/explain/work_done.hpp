// The bytes and operations that the counters saw, beside those that the benchmark declared.
#pragma once

#include "assay/device_info.hpp"
#include "assay/record.hpp"

namespace assay::measure {

// Sets each kernel's work and its place on the roofline, and the totals of the call. The profile gets a note
// for each large difference from what was declared.
void add_work_done(Profile& profile, const Record& record, const DeviceInfo& device);

}  // namespace assay::measure

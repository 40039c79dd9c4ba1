#pragma once

#include "assay/device_info.hpp"
#include "assay/record.hpp"

namespace assay::measure {

// Works out a record's causes, and the rest of its profile, from its readings and its rates. It needs no GPU,
// and leaves a record with no profile as it is.
void diagnose(Record& record, const DeviceInfo& device);

}  // namespace assay::measure

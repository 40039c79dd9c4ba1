#pragma once

#include <string>
#include <vector>

#include "assay/device_info.hpp"
#include "assay/record.hpp"
#include "record/health.hpp"

namespace assay::report {

// Returns the verdicts, readings and main rates in Prometheus's text format. The cards must have their hosts.
std::string prometheus_text(const std::vector<DeviceInfo>& cards, const std::vector<Record>& records,
                            const HealthReport& health);

}  // namespace assay::report

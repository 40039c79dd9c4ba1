#pragma once

#include <string>
#include <vector>

#include "assay/device_info.hpp"
#include "assay/record.hpp"
#include "record/health.hpp"

namespace assay::report {

// Returns what `assay check` prints: one line for each card, and one for each finding that is no one card's.
// The cards must have their hosts.
std::string node_lines(const std::vector<DeviceInfo>& cards, const std::vector<Record>& records,
                       const HealthReport& health);

// Returns the findings and gaps of one card, as a report of their own.
HealthReport health_of_card(const HealthReport& health, int device);

}  // namespace assay::report

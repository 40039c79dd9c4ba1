// Judges the copies between cards, and the all-reduce.
#pragma once

#include <string>
#include <vector>

#include "assay/record.hpp"
#include "record/health.hpp"

namespace assay::analysis {

void judge_fabric(const std::vector<Record>& records, const std::string& host,
                  std::vector<Finding>& findings);

}  // namespace assay::analysis

// The key "health" of a result file. docs/health.md explains each finding.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "assay/value.hpp"

namespace assay {

struct Finding {
  std::string kind;
  std::optional<int> device;  // none for the host, or for a fleet as a whole
  std::string message;
};

// Healthy if there are no findings.
struct HealthReport {
  std::vector<Finding> findings;
  std::vector<std::string> notes;  // what the verdict does not cover
  std::vector<Params> readings;    // one set a card, with its "device"
};

std::string to_json(const HealthReport& health);

}  // namespace assay

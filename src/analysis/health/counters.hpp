// The findings in a card's error counters, temperatures and events.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "record/health.hpp"

namespace assay::analysis {

// A reading that must not be too high.
struct Limit {
  const char* reading;
  const char* kind;
  const char* what;  // for a message
  double usual;
  const char* own_limit = nullptr;  // the reading in which a card may give a limit of its own
};

const std::vector<Limit>& all_limits();

// A policy's limits, by the reading's name.
using ChosenLimits = std::map<std::string, double>;

// Returns a reading, unless it is absent or is text.
std::optional<double> number_in(const Params& readings, const std::string& name);
// Returns the device's readings, which are empty if the report has none.
Params readings_of(const HealthReport& health, int device);

// Returns whether a run found another process on the card. That can make it slow or hot with no fault.
bool has_other_process(const HealthReport& health, int device);

// Adds at most one finding of each kind. A card that is over a chosen limit is to be isolated.
void find_over_limits(int device, const Params& readings, const ChosenLimits& chosen,
                      std::vector<Finding>& findings);

// Each list is such as "48,63".
void find_xids(int device, const std::vector<std::optional<std::string>>& lists,
               std::vector<Finding>& findings);

}  // namespace assay::analysis

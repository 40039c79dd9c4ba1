#pragma once

#include <string>
#include <vector>

#include "assay/record.hpp"

namespace assay::report {

// One of the few figures that sum a card up.
struct Headline {
  std::string label;
  const Record* record;
  const Metric* metric;
  bool is_rate;           // a latency is not
  bool is_near_its_peak;  // on every sound card
};

// In the order of the summary.
std::vector<std::string> headline_labels();

// Those that the device's records have. They point into `records`.
std::vector<Headline> headlines_of(const std::vector<Record>& records, int device);

}  // namespace assay::report

// The figures that sum up a card, and the installed reference runs that they are compared with.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "assay/device_info.hpp"
#include "assay/record.hpp"

namespace assay::analysis {

// A headline, with the record that has its greatest value.
struct HeadlineFigure : Headline {
  const Record* record;
  const Metric* metric;

  double value() const { return metric->value.as<double>(); }
  bool is_rate() const { return metric->role == Metric::Role::rate; }
};

// Returns the figures of every device that has any, in their order. They point into `records`.
std::map<int, std::vector<HeadlineFigure>> headlines_by_device(const std::vector<Record>& records);
std::vector<HeadlineFigure> headlines_of(const std::vector<Record>& records, int device);

// Returns the same case's figure in a reference run, or null. A run with another instruction or
// other operands has none.
const Metric* reference_for(const HeadlineFigure& headline, const std::vector<Record>& reference);

// Returns "nvidia-h100-80gb-hbm3.json" for "NVIDIA H100 80GB HBM3".
std::string reference_file_name(const std::string& card);

// Returns the folder's run of this model, or no records. A file that cannot be read costs only a warning.
std::vector<Record> reference_run(const DeviceInfo& device, const std::string& folder);

}  // namespace assay::analysis

#pragma once

#include <string>
#include <vector>

#include "assay/record.hpp"

namespace assay::measure {

// Something that one call does, which divided by its time is a rate.
struct Work {
  std::string metric;
  double amount;  // in the unit, times a second
  std::string unit;
  double peak = 0;  // 0 if unknown
};

// Adds the samples and their statistics.
void add_timing(Record& record, const std::vector<double>& microseconds);

// Adds a rate for each, if the record has a time, and warns of one that the hardware cannot reach.
void add_rates(Record& record, const std::vector<Work>& work);

}  // namespace assay::measure

#pragma once

#include <string>
#include <vector>

#include "assay/device_info.hpp"
#include "assay/record.hpp"

namespace assay::measure {

constexpr const char* float_operations = "TFLOP/s";
constexpr const char* integer_operations = "TOP/s";

// Something that one call does, which divided by its time is a rate.
struct Work {
  std::string metric;
  double amount;  // what one call does, such as GB where the unit is GB/s
  std::string unit;
  double peak = 0;              // 0 if unknown
  std::string peak_name;        // such as "DRAM" or "bf16"
  bool assumes_a_peak = false;  // for arithmetic of no named type
};

// Rounds a time. No timer is finer, and the digits past it would double the size of a file.
double to_nanosecond(double microseconds);

// Adds these metrics, each with this role.
void add_metrics(Record& record, Metric::Role role, std::vector<Metric> metrics);

// Adds the samples and their statistics.
void add_timing(Record& record, const std::vector<double>& microseconds);

// Adds a rate for each, if the record has a time. A bandwidth above its peak is left out, since a gather may
// read little of its input. Arithmetic that no unit of the card could do makes the record unchecked.
void add_rates(Record& record, const std::vector<Work>& work, const Peaks& peaks);

}  // namespace assay::measure

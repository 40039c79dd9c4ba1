#pragma once

#include <optional>
#include <string>
#include <vector>

#include "assay/record.hpp"
#include "measure/work.hpp"

namespace assay::harness {

// What a benchmark says of one call: its bytes, its other work and its own metrics. A name given again is
// replaced.
class Tally {
 public:
  void add_bytes(double bytes);
  void set_bytes(double total, std::optional<double> peak);
  void set_work(const measure::Work& work);
  void set_metric(const Metric& metric);
  void add_series(const Series& series) { series_.push_back(series); }
  void add_warning(const std::string& text) { warnings_.push_back(text); }

  // `buffer_bytes` and `dram_peak` stand unless the benchmark has given its own.
  void add_to(Record& record, double buffer_bytes, double dram_peak) const;

 private:
  void make_room_for(const std::string& name);

  double added_bytes_ = 0;
  std::optional<double> total_bytes_;
  std::optional<double> bandwidth_peak_;
  std::vector<measure::Work> work_;
  std::vector<Metric> metrics_;
  std::vector<Series> series_;
  std::vector<std::string> warnings_;
};

}  // namespace assay::harness

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "assay/record.hpp"
#include "measure/timing/session.hpp"
#include "measure/work.hpp"

namespace assay::harness {

// Collects what a benchmark declares about one call: its bytes, its other work and its own metrics. A metric
// replaces an earlier one of the same name.
class Tally {
 public:
  explicit Tally(const Peaks& peaks) : peaks_(peaks) {}

  void add_bytes(double bytes);
  void set_bytes(double total, std::optional<double> peak);
  void set_flops(double count, double peak);
  void set_flops(double count, const std::string& type);
  void set_work(const measure::Work& work);
  void set_metric(const Metric& metric);
  void set_result(Metric metric, Better better, double drift_percent);
  void set_drift(double percent, const std::string& reason);
  void add_series(const Series& series) { series_.push_back(series); }
  void add_kernel(const Kernel& kernel) { kernels_.push_back(kernel); }
  void add_warning(const measure::Warning& warning) { warnings_.push_back(warning); }

  // Adds all of it to the record. The bandwidth counts `buffer_bytes`, unless the benchmark gave its own
  // total.
  void add_to(Record& record, double buffer_bytes) const;

 private:
  void make_room_for(const std::string& name);

  Peaks peaks_;
  const char* flops_unit_ = measure::float_operations;
  double added_bytes_ = 0;
  std::optional<double> total_bytes_;
  std::optional<double> bandwidth_peak_;
  std::vector<measure::Work> work_;
  std::vector<Metric> metrics_;
  std::vector<Series> series_;
  std::vector<Kernel> kernels_;
  std::vector<measure::Warning> warnings_;
  std::optional<double> drift_;
  std::string drift_reason_;
};

}  // namespace assay::harness

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gpu/device.hpp"

namespace assay::measure {

// Gathers evidence that other work on the GPU delayed the samples of one measurement.
class Neighbours {
 public:
  Neighbours(gpu::Device& device, bool by_mean) : device_(device), by_mean_(by_mean) {}

  // `is_crowded` is empty if the timer cannot see other threads' work.
  void add_sample(double microseconds, std::optional<bool> is_crowded);
  // Watches for another process's turns on the GPU, if the samples are long enough to have met them. The
  // device must be idle.
  void look();
  // Asks now and then whether other work is running beside ours. The device must be idle.
  void probe(const std::function<bool()>& meets_other_work);
  // Says how the median, or else the mean, was delayed, or nothing if there is no evidence that it was.
  std::optional<std::string> disturbance() const;

 private:
  double typical(const std::vector<double>& samples) const;

  gpu::Device& device_;
  bool by_mean_;
  std::vector<double> samples_;
  std::vector<double> uncrowded_samples_;
  std::size_t crowded_ = 0;
  bool is_traced_ = false;  // the latest sample
  std::size_t samples_at_last_look_ = 0;
  std::optional<double> last_look_at_;
  gpu::Preemptions preemptions_;
  std::optional<double> last_probe_at_;
  int probes_ = 0;
  int late_probes_ = 0;
};

}  // namespace assay::measure

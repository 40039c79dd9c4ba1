#include "harness/tally.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "result/engine_metrics.hpp"
#include "result/text.hpp"

namespace assay::harness {
namespace {

double checked_count(double count, const std::string& name) {
  if (!std::isfinite(count) || count < 0)
    throw std::invalid_argument(formatted("the count for {} cannot be {}", name, count));
  return count;
}

void require_sound_peak(double peak, const std::string& name) {
  if (!std::isfinite(peak) || peak < 0)
    throw std::invalid_argument(formatted("the peak for {} cannot be {}", name, peak));
}

}  // namespace

void Tally::add_bytes(double bytes) { added_bytes_ += checked_count(bytes, "bandwidth"); }

void Tally::set_bytes(double total, std::optional<double> peak) {
  require_sound_peak(peak.value_or(0), "bandwidth");
  total_bytes_ = checked_count(total, "bandwidth");
  added_bytes_ = 0;
  bandwidth_peak_ = peak;
}

void Tally::set_work(const measure::Work& work) {
  checked_count(work.amount, work.metric);
  require_sound_peak(work.peak, work.metric);
  make_room_for(work.metric);
  work_.push_back(work);
}

void Tally::set_metric(const Metric& metric) {
  make_room_for(metric.name);
  metrics_.push_back(metric);
}

void Tally::make_room_for(const std::string& name) {
  if (name.empty() || name == "bandwidth" || is_engine_metric(name)) {
    throw std::invalid_argument("'" + name + "' cannot name a metric of your own");
  }
  work_.erase(
      std::remove_if(work_.begin(), work_.end(), [&](const auto& work) { return work.metric == name; }),
      work_.end());
  metrics_.erase(std::remove_if(metrics_.begin(), metrics_.end(),
                                [&](const auto& metric) { return metric.name == name; }),
                 metrics_.end());
}

void Tally::add_to(Record& record, double buffer_bytes, double dram_peak) const {
  record.warnings.insert(record.warnings.end(), warnings_.begin(), warnings_.end());
  if (record.status != Status::ok) return;
  record.series = series_;
  // A hot cache is meant to beat the DRAM.
  const double peak = bandwidth_peak_.value_or(record.cache == "cold" ? dram_peak : 0);
  measure::add_rates(record, work_);
  measure::add_rates(
      record, {{"bandwidth", (total_bytes_.value_or(buffer_bytes) + added_bytes_) / 1e9, "GB/s", peak}});
  record.metrics.insert(record.metrics.end(), metrics_.begin(), metrics_.end());
}

}  // namespace assay::harness

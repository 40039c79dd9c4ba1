#include "report/compare/drift.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "measure/statistics.hpp"

namespace assay::report {
namespace {

constexpr double of_any_work = 0.01;
constexpr double microseconds_a_kernel = 0.1;
constexpr double microseconds_a_further_kernel = 0.3;  // the gap before it moves too
constexpr double share_of_spread = 0.75;
constexpr double of_tensor_work = 0.11;  // the fall of the clock under it, which sensors see only later
constexpr double of_atomics = 0.25;
constexpr double of_a_transfer = 0.6;
constexpr double of_host_work = 0.9;
constexpr double microseconds_to_wake = 100;
constexpr double microseconds_of_events = 3.5;

// 0 for what is absent or makes no sense.
double figure(const Record& record, const char* metric) {
  const double value = record.value(metric).value_or(0);
  return std::isfinite(value) ? std::max(value, 0.0) : 0;
}

double width_of(double microseconds, const Record& record) {
  const double time = figure(record, "time");
  return time > 0 ? std::log1p(microseconds / time) : 0;
}

// Independent causes add as squares.
Drift together(std::initializer_list<Drift> parts) {
  Drift sum = std::max(parts, [](const Drift& a, const Drift& b) { return a.width < b.width; });
  sum.width = 0;
  for (const auto& part : parts) sum.width = std::hypot(sum.width, part.width);
  return sum;
}

// It names its link, or its bandwidth is held to a link's peak, or it runs no kernel and is far too slow for
// the card's own memory.
bool is_transfer(const Record& record, const DeviceInfo& device) {
  const double rate = figure(record, "bandwidth");
  if (rate == 0) return false;
  if (const Metric* link = record.metric("link"); link != nullptr && link->text() == "host") return true;
  const double share = record.metric("bandwidth")->of_peak.value_or(0);
  if (share > 0 && rate / share < device.peaks.bandwidth / 2) return true;
  return record.timer == "trace" && record.kernels.empty() && rate < device.peaks.bandwidth / 10;
}

double microseconds_of_launches(const Record& record) {
  double launches = 0;
  for (const auto& kernel : record.kernels) launches += kernel.launches;
  return microseconds_a_kernel + microseconds_a_further_kernel * std::max(launches - 1, 0.0);
}

bool counts_atomics(const Record& record) {
  const Metric* rate = record.metric("throughput");
  return rate != nullptr && rate->unit == "atomics/s";
}

// Faster than the plain cores can be.
bool is_tensor_work(const Record& record, const DeviceInfo& device) {
  const double plain_peak = std::max(device.peaks.f16, device.peaks.f32);
  return plain_peak > 0 && figure(record, "flops") > plain_peak;
}

Drift drift_of_the_work(const Record& record, const DeviceInfo& device) {
  if (record.timer == "host")
    return {std::max(of_host_work, width_of(microseconds_to_wake, record)), "timed on the host"};
  if (is_transfer(record, device)) return {of_a_transfer, "a transfer"};
  if (counts_atomics(record)) return {of_atomics, "atomics depend on the address"};
  if (is_tensor_work(record, device)) return {of_tensor_work, "tensor work lowers the clock"};
  return {};
}

// Of the median's 95% interval.
struct Margins {
  double below = 0;
  double above = 0;
};

Margins margins_of(const Record& record) {
  measure::Summary time{figure(record, "time"), figure(record, "time_low"), figure(record, "time_high")};
  const bool has_samples =
      !record.samples.empty() && std::all_of(record.samples.begin(), record.samples.end(),
                                             [](double sample) { return std::isfinite(sample); });
  if (time.high == 0 && has_samples) time = measure::summarize(record.samples);
  if (time.median <= 0 || time.high <= 0) return {};
  return {std::log1p(std::max(0.0, 1 - time.low / time.median)),
          std::log(std::max(1.0, time.high / time.median))};
}

}  // namespace

Drift drift_of(const Record& record, const DeviceInfo& device) {
  return together({{of_any_work, "near the threshold"},
                   {width_of(microseconds_of_launches(record), record), "short kernels"},
                   {share_of_spread * std::log1p(figure(record, "spread") / 100), "noisy samples"},
                   {std::log1p(figure(record, "expected_drift") / 100), "it declares a drift"},
                   drift_of_the_work(record, device)});
}

Doubt::Doubt(const Record& before, const DeviceInfo& old_device, const Record& after,
             const DeviceInfo& new_device) {
  const Drift drift = std::max(drift_of(before, old_device), drift_of(after, new_device),
                               [](const Drift& a, const Drift& b) { return a.width < b.width; });
  const Margins old_margins = margins_of(before);
  const Margins new_margins = margins_of(after);
  const Drift down = together({drift, {std::hypot(old_margins.above, new_margins.below), "noisy samples"}});
  const Drift up = together({drift, {std::hypot(old_margins.below, new_margins.above), "noisy samples"}});
  below_ = down.width;
  above_ = up.width;
  greatest_ = down.width > up.width ? down : up;

  if (before.timer == "trace" && after.timer == "events")
    allow_for(width_of(microseconds_of_events, before), "another timer");
  if (before.timer == "events" && after.timer == "trace")
    allow_for(-width_of(microseconds_of_events, after), "another timer");
  const bool was_held_back = !before.throttle_reasons.empty() || !after.throttle_reasons.empty();
  if (was_held_back && old_device.name == new_device.name && figure(before, "clock") > 0 &&
      figure(after, "clock") > 0)
    allow_for(std::log(figure(before, "clock") / figure(after, "clock")), "the clock was throttled");
}

void Doubt::allow_for(double part, const char* cause) {
  (part > 0 ? below_ : above_) += std::abs(part);
  if (std::abs(part) > greatest_.width) greatest_ = {std::abs(part), cause};
}

}  // namespace assay::report

#include "suite/endurance/timeline.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace assay::suite {

std::size_t Timeline::stretch_of(double seconds) const {
  if (seconds >= planned_seconds_) return most_points - 1;
  return static_cast<std::size_t>(seconds / planned_seconds_ * most_points);
}

void Timeline::add(double until_seconds, double work, const gpu::Reading& reading) {
  const double length = until_seconds - seconds();
  if (length <= 0) return;
  if (points_.empty() || stretch_of(until_seconds) != stretch_of(seconds())) points_.emplace_back();
  Point& point = points_.back();
  point.end = until_seconds;
  const auto note = [&](Quantity quantity, std::optional<double> value) {
    if (!value) return;
    point.sums[quantity] += *value * length;
    point.weights[quantity] += length;
  };
  note(rate, work / length);
  note(clock, reading.clock_mhz);
  note(temperature, reading.temperature_celsius);
  note(power, reading.power_watts);
  // A card that answers nothing is not known to be unthrottled.
  if (reading.clock_mhz || !reading.throttle_reasons.empty())
    note(throttled, reading.throttle_reasons.empty() ? 0 : 100);
  throttle_reasons_.insert(reading.throttle_reasons.begin(), reading.throttle_reasons.end());
}

std::vector<double> Timeline::ends() const {
  std::vector<double> ends;
  ends.reserve(points_.size());
  for (const Point& point : points_) ends.push_back(point.end);
  return ends;
}

std::vector<double> Timeline::values(Quantity quantity) const {
  std::vector<double> values;
  for (std::size_t i = 0; i < points_.size(); ++i) {
    const Point& point = points_[i];
    if (point.weights[quantity] > 0) values.resize(i + 1, point.sums[quantity] / point.weights[quantity]);
  }
  if (!values.empty()) values.resize(points_.size(), values.back());
  return values;
}

std::optional<double> Timeline::mean(Quantity quantity, double from_seconds, double to_seconds) const {
  double sum = 0;
  double weight = 0;
  for (const Point& point : points_) {
    if (point.end <= from_seconds || point.end > to_seconds) continue;
    sum += point.sums[quantity];
    weight += point.weights[quantity];
  }
  return weight > 0 ? std::optional(sum / weight) : std::nullopt;
}

std::vector<Series> Timeline::sensor_series(std::map<Quantity, std::string> titles) const {
  std::vector<Series> all = {{"seconds", ends(), "s", "seconds"}};
  const auto add = [&](const char* name, Quantity quantity, const char* unit) {
    Series series{name, values(quantity), unit, titles[quantity]};
    if (quantity == throttled) series.full_scale = 100;
    if (!series.values.empty()) all.push_back(series);
  };
  add("clock", clock, "MHz");
  add("temperature", temperature, "C");
  add("power", power, "W");
  add("throttled", throttled, "%");
  return all;
}

std::optional<std::string> Timeline::throttling() const {
  if (throttle_reasons_.empty()) return std::nullopt;
  const double percent = mean(throttled).value_or(0);
  return formatted("throttled: {} for {}% of the time", joined(throttle_reasons_, ", "),
                   percent < 1 ? "under 1" : formatted("{:.0f}", percent));
}

bool Timeline::met_trouble() const {
  return std::any_of(throttle_reasons_.begin(), throttle_reasons_.end(), gpu::is_distress);
}

}  // namespace assay::suite

#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "assay/record.hpp"
#include "gpu/sensors.hpp"

namespace assay::suite {

// How a card behaved under a load. However long that lasts, it keeps a bounded number of points, each the
// mean over its stretch of time.
class Timeline {
 public:
  static constexpr std::size_t most_points = 240;

  // `rate` is work a second, and `throttled` the percentage of the time.
  enum Quantity : std::uint8_t { rate, clock, temperature, power, throttled, quantities };

  explicit Timeline(double planned_seconds) : planned_seconds_(planned_seconds) {}

  // Adds the work that was done since the last call, and the sensors' reading during it.
  void add(double until_seconds, double work, const gpu::Reading& reading);

  double seconds() const { return points_.empty() ? 0 : points_.back().end; }
  std::vector<double> ends() const;
  // One value for each of `ends`. Where a sensor missed a point, its neighbour's stands in. Empty if it never
  // answered.
  std::vector<double> values(Quantity quantity) const;
  // Returns the mean over the points that end in this span of time.
  std::optional<double> mean(Quantity quantity, double from_seconds = 0, double to_seconds = HUGE_VAL) const;
  // Returns a series of the times, and one for each sensor that answered, with any title that it has here.
  std::vector<Series> sensor_series(std::map<Quantity, std::string> titles) const;
  const std::set<std::string>& throttle_reasons() const { return throttle_reasons_; }
  // "throttled: power_cap, thermal for 12% of the time", if it ever was.
  std::optional<std::string> throttling() const;
  // Whether it was slowed by anything but its power limit or a clock that was set.
  bool met_trouble() const;

 private:
  struct Point {
    double end = 0;
    double sums[quantities] = {};     // weighted by time
    double weights[quantities] = {};  // the time for which each is known
  };

  std::size_t stretch_of(double seconds) const;

  double planned_seconds_;
  std::vector<Point> points_;
  std::set<std::string> throttle_reasons_;
};

}  // namespace assay::suite

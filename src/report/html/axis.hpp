#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

namespace assay::report::html {

struct Tick {
  double value = 0;
  std::string text;
  std::string exponent;  // raised, after the text
};

struct Axis {
  std::string title;
  std::function<double(double)> place;  // from 0 to 1 along the axis; not finite where there is no place
  std::vector<Tick> ticks;
};

// The values that an axis must hold. It passes over those too wild to draw.
struct Extent {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
  double least_positive = std::numeric_limits<double>::infinity();

  void add(double value);
};

enum class Scale : std::uint8_t {
  linear,  // holds zero
  whole,   // linear, with no ticks between integers
  decimal,
  binary,
  bytes
};

// At most seven ticks, with labels of a few letters.
Axis axis_of(Scale scale, const std::string& title, const Extent& extent);

// Sizes up to `greatest`, upwards for positive values and downwards for negative ones. Logarithmic if that is
// large.
Axis mirrored_axis(const std::string& title, double greatest);

}  // namespace assay::report::html

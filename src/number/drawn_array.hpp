// New values for one input of an operator that is being verified. The host and the GPU run this same code.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "number/array.hpp"

namespace assay {

enum class Distribution : std::uint8_t {
  given,
  centred,
  small,
  large,
  edge_columns,
  edge_rows,
  negative,
  large_mean,
  heavy_tailed,
  corners,
  opposed,
  near_one,
  moderate,
};
inline constexpr int distribution_count = static_cast<int>(Distribution::moderate) + 1;

// The arrays are contiguous.
struct DrawnArray {
  // A parameter, such as a layer's weight, keeps its size in every draw, since a deep network would overflow.
  // A cotangent is always centred, since ones would make the gradient of a softmax or a norm zero.
  enum class Role : std::uint8_t { data, parameter, cotangent, pinned };
  // Kernels rely on these, as in a rotary embedding's table, so draws keep them.
  enum class Structure : std::uint8_t { none, symmetric, equal_halves, equal_pairs };

  // Integers that each choose one index along an axis of this array, as a loss's labels do.
  struct Labels {
    const void* values = nullptr;
    Format format{};
    std::size_t classes = 1;
    std::size_t stride = 1;
  };

  // These describe the input as it was given.
  const void* given = nullptr;
  Format format{};
  std::size_t size = 1;
  int dimensions = 0;
  std::size_t shape[ArrayView::most_dimensions] = {};  // the last axis first
  Role role = Role::data;
  double low = HUGE_VAL;  // of its finite values
  double high = -HUGE_VAL;
  double rms = 1;            // to a power of two
  bool keeps_zeros = false;  // there are so many that they are a pattern, as in a triangular matrix
  Structure structure = Structure::none;
  Labels labels;

  // These describe one draw.
  void* values = nullptr;  // may be `given`
  Distribution distribution = Distribution::centred;
  std::uint64_t seed = 0;
  double scale = 1;
  double side = 1;      // 1 or -1, so that two inputs differ much, and their product is negative
  double multiple = 0;  // if not 0, the given values are just multiplied by this
  double range_low = -HUGE_VAL;
  double range_high = HUGE_VAL;
  double least = 0;  // the format's finite numbers at the ends of that range
  double greatest = 0;

  ASSAY_HOST_DEVICE double given_at(std::size_t index) const {
    return format.decode(format.load(given, index));
  }

  // Returns the index whose value this one repeats, or else itself.
  ASSAY_HOST_DEVICE std::size_t original_of(std::size_t index) const {
    if (structure == Structure::none) return index;
    if (structure == Structure::equal_pairs) return index - index % 2;
    const std::size_t columns = shape[0];
    const std::size_t column = index % columns;
    if (structure == Structure::equal_halves) return column < columns / 2 ? index : index - columns / 2;
    const std::size_t row = index / columns % columns;
    return row <= column ? index : index - (row - column) * (columns - 1);
  }

  ASSAY_HOST_DEVICE void write(std::size_t index) const {
    double value = role == Role::cotangent ? 1 : given_at(index);
    if (fabs(value) < HUGE_VAL && (value != 0 || !keeps_zeros)) {
      const std::size_t original = original_of(index);
      value = within_range(multiple != 0 ? value * multiple : drawn(original), original);
      value = clamped(value, least, greatest);
    }
    format.store(values, index, format.encode(value));
  }

 private:
  ASSAY_HOST_DEVICE static double clamped(double value, double from, double to) {
    if (value < from) return from;
    return value > to ? to : value;
  }

  // The sum of four uniform numbers is normal enough, and costs one hash.
  ASSAY_HOST_DEVICE double normal(std::size_t index) const {
    constexpr double root_of_3 = 1.7320508075688772;
    const std::uint64_t bits = gpu::random_bits(seed, index);
    std::uint64_t sum = 0;
    for (unsigned shift = 0; shift < 64; shift += 16) sum += bits >> shift & 0xffffU;
    // The fraction keeps every bit of an f64 in play.
    const double fraction = static_cast<double>(bits * 0x9e3779b97f4a7c15ULL >> 11U) * 0x1p-53;
    return (static_cast<double>(sum) + fraction - 2 * 0xffff) * (root_of_3 / 0x10000);
  }

  // A value outside the range is reflected into it, or drawn anew if it has two ends.
  ASSAY_HOST_DEVICE double within_range(double value, std::size_t index) const {
    if (value >= range_low && value <= range_high) return value;
    if (range_high == HUGE_VAL) return 2 * range_low - value;
    if (range_low == -HUGE_VAL) return 2 * range_high - value;
    const double fraction = gpu::random_fraction(seed + 1, index);
    return range_low * (1 - fraction) + range_high * fraction;
  }

  // An edge must outweigh the rest of its axis, for a sum that leaves it out to show. Every axis but the last
  // counts as rows. Those are often summed with one sign, as in a loss, which takes a greater gain.
  ASSAY_HOST_DEVICE double edge_gain(std::size_t index, bool of_rows) const {
    constexpr std::size_t shortest_with_edges = 8;  // shorter axes are mostly edge
    std::size_t longest = 1;
    std::size_t longest_edge = 1;
    for (int axis = 0; axis < dimensions; index /= shape[axis++]) {
      const std::size_t length = shape[axis];
      if (length < shortest_with_edges || (dimensions > 1 && of_rows == (axis == 0))) continue;
      if (length > longest) longest = length;
      if (length > longest_edge && (index % length == 0 || index % length == length - 1))
        longest_edge = length;
    }
    const double share = static_cast<double>(longest_edge) / static_cast<double>(longest);
    if (longest == 1) return 1;
    return of_rows ? 64 * share : 16 * sqrt(share);
  }

  ASSAY_HOST_DEVICE bool is_labelled(std::size_t index) const {
    if (labels.values == nullptr) return false;
    const std::size_t outer = index / labels.stride;
    const std::size_t row = outer / labels.classes * labels.stride + index % labels.stride;
    return labels.format.load(labels.values, row) == outer % labels.classes;
  }

  ASSAY_HOST_DEVICE double drawn_parameter(double z) const {
    const double value = low == high ? low + z * rms / 2 : z * rms;
    // Positive weights make all of a layer's outputs negative, and large ones keep a deep network's first
    // layers in play.
    if (distribution == Distribution::opposed && dimensions > 1) return fabs(value);
    if (distribution == Distribution::corners && dimensions > 1) return value * fmax(1.0, 3 * scale);
    return distribution == Distribution::small && size > 1 ? value / 32 : value;
  }

  // No value is over 1,024 times the given size, since sound kernels mask their scores with as little as
  // -1e6.
  ASSAY_HOST_DEVICE double drawn(std::size_t index) const {
    const double z = normal(index);
    if (role == Role::cotangent) return z * scale;
    if (role == Role::parameter) return drawn_parameter(z);
    const double unit = rms > 1 ? scale * rms : scale;
    switch (distribution) {
      case Distribution::small:
        return z * fmin(rms, 1.0) / 1024;
      case Distribution::large:
        return z * unit * 64;
      case Distribution::edge_columns:
      case Distribution::edge_rows:
        return z * unit * edge_gain(index, distribution == Distribution::edge_rows);
      case Distribution::negative:
        return -unit * (0.25 + fabs(z));
      case Distribution::large_mean:
        return scale * (z + (format.digits >= 24 ? 4096 : 32));
      case Distribution::heavy_tailed: {
        const double root = sqrt(gpu::random_fraction(~seed, index));
        return unit * clamped(z / (root * sqrt(root)), -1024, 1024);
      }
      case Distribution::corners:
        return index == 0 || index == size - 1 ? unit * (4 * z + side * 32)
                                               : z * unit * fmin(1.0, 128 / static_cast<double>(size));
      case Distribution::opposed:
        return scale * (2 * z - side * 128);
      case Distribution::near_one:
        return scale * (1 + z / 16);
      case Distribution::moderate:
        // Unless scores favour their labels, the labels hardly affect a loss's mean over many rows.
        return (is_labelled(index) ? z / 2 + sqrt(log(static_cast<double>(labels.classes))) : z) * unit * 4;
      default:
        return z * scale * rms;
    }
  }
};

}  // namespace assay

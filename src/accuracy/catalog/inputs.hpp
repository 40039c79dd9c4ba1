// The inputs of a sweep, each found from its index alone.
#pragma once

#include <cstdint>

#include "accuracy/catalog/function_table.hpp"
#include "number/format.hpp"

namespace assay::accuracy {

// The bit patterns of one call's arguments. `y` is 0 for a function of one argument.
struct Input {
  Bits x = 0;
  Bits y = 0;
};

// A range of ordinals (see Format::ordinal_of), with both ends included.
struct Interval {
  Bits first = 0;
  Bits last = 0;

  // Returns 0 for an interval of all 2^64 ordinals.
  ASSAY_HOST_DEVICE Bits count() const { return last - first + 1; }
  ASSAY_HOST_DEVICE double size() const { return static_cast<double>(last - first) + 1; }
  bool holds(Bits ordinal) const { return first <= ordinal && ordinal <= last; }

  ASSAY_HOST_DEVICE Bits at_random(std::uint64_t draw) const {
    return first + (count() == 0 ? draw : gpu::high_product(draw, count()));
  }
};

struct Box {
  Interval x;
  Interval y;  // one point, for a function of one argument

  ASSAY_HOST_DEVICE double size() const { return x.size() * y.size(); }
};

// Numbers with consecutive bits.
struct Run {
  Bits first_bits;
  std::uint64_t count;
};

// The formats of a function's arguments and of its result.
struct Formats {
  Format inputs;
  Format results;

  Formats(const Format& both) : inputs(both), results(both) {}
  Formats(const Format& of_inputs, const Format& of_results) : inputs(of_inputs), results(of_results) {}

  // A rough reference serves only where both are narrower.
  bool has_doubles() const { return inputs.width == 64 || results.width == 64; }
};

struct Inputs {
  enum class Way : std::uint8_t {
    every,   // each input of the domain
    strata,  // one at random from each of `count` equal parts of x's interval, so that none is tried twice
    boxes,   // 2^box_shift from each box: at random, or in turn where it has no more
  };

  Format format;
  Arguments arguments = Arguments::x;
  Box domain;
  Way way = Way::every;
  std::uint64_t count = 0;
  std::uint64_t seed = 0;
  const Box* boxes = nullptr;
  unsigned box_shift = 0;
  // Whether y's ordinals count whole numbers. Nearly every bit pattern in -10:10 would truncate to 0.
  bool counts_y = false;
  Element result_type = Element::opaque;  // set only if results are not in `format`

  Formats formats() const {
    return {format, result_type == Element::opaque ? format : format_of(result_type)};
  }
  ASSAY_HOST_DEVICE bool has_y() const { return arguments != Arguments::x; }
  ASSAY_HOST_DEVICE bool fits_32_bits() const { return format.width * (has_y() ? 2 : 1) <= 32; }
  bool comes_in_runs() const { return way == Way::every && !has_y(); }

  // Returns the greatest size of y for which `counts_y` works.
  double most_counted() const { return std::ldexp(1.0, format.digits < 15 ? format.digits : 15); }

  Bits ordinal_of_y(Bits y) const {
    const double size = std::abs(format.decode(y));
    const bool is_counted = counts_y && size <= most_counted();
    return format.ordinal_of(is_counted ? (y & format.sign) | static_cast<Bits>(size) : y);
  }

  ASSAY_HOST_DEVICE Bits y_at(Bits ordinal) const {
    const Bits bits = format.bits_at(ordinal);
    if (counts_y) return (bits & format.sign) | format.encode(static_cast<double>(format.magnitude(bits)));
    return bits;
  }

  // Returns y's range in the format's own ordinals, whatever `counts_y` is.
  Interval range_of_y() const {
    return {format.ordinal_of(y_at(domain.y.first)), format.ordinal_of(y_at(domain.y.last))};
  }

  bool spans(Input input) const {
    return domain.x.holds(format.ordinal_of(input.x)) && (!has_y() || domain.y.holds(ordinal_of_y(input.y)));
  }

  Box point_at(Input input) const {
    const Bits x = format.ordinal_of(input.x);
    const Bits y = has_y() ? ordinal_of_y(input.y) : 0;
    return {{x, x}, {y, y}};
  }

  // Returns the run that starts at this index. Negative numbers come first, each sign by rising size.
  ASSAY_HOST_DEVICE Run run_from(std::uint64_t index) const {
    const Interval& x = domain.x;
    const Bits last_negative = x.last < format.sign ? x.last : format.sign - 1;
    const std::uint64_t negatives = x.first < format.sign ? last_negative - x.first + 1 : 0;
    if (index < negatives) return {format.bits_at(last_negative) + index, negatives - index};
    return {format.bits_at(x.first + index), count - index};
  }

  ASSAY_HOST_DEVICE Input at(std::uint64_t index) const {
    if (way == Way::strata) return at_ordinals(in_stratum(index), domain.y.at_random(draw_for_y(index)));
    if (way == Way::every) return has_y() ? in_turn(domain, index) : Input{run_from(index).first_bits};
    return in_box(boxes[index >> box_shift], index);
  }

  ASSAY_HOST_DEVICE Input in_box(const Box& box, std::uint64_t index) const {
    const Bits per_box = Bits{1} << box_shift;
    if (box.x.last - box.x.first < per_box && box.y.last - box.y.first < per_box &&
        box.x.count() * box.y.count() <= per_box)
      return in_turn(box, (index & (per_box - 1)) % (box.x.count() * box.y.count()));
    return at_ordinals(box.x.at_random(gpu::random_bits(seed, index)),
                       has_y() ? box.y.at_random(draw_for_y(index)) : 0);
  }

 private:
  ASSAY_HOST_DEVICE std::uint64_t draw_for_y(std::uint64_t index) const {
    return gpu::random_bits(~seed, index);
  }

  ASSAY_HOST_DEVICE Input in_turn(const Box& box, std::uint64_t index) const {
    return at_ordinals(box.x.first + index / box.y.count(), box.y.first + index % box.y.count());
  }

  ASSAY_HOST_DEVICE Bits in_stratum(std::uint64_t index) const {
    const Interval& x = domain.x;
    const std::uint64_t draw = gpu::random_bits(seed, index);
    if (format.width <= 32 && !has_y()) {
      const std::uint64_t start = index * x.count() / count;
      return x.first + start + ((draw >> 32U) * ((index + 1) * x.count() / count - start) >> 32U);
    }
    // With two arguments there can be more draws than values of x.
    if (x.last - x.first < count) return x.first + index % x.count();
    const std::uint64_t width = (x.last - x.first) / count;
    const std::uint64_t wider_ones = (x.last - x.first) % count + 1;
    const Bits start = x.first + index * width + (index < wider_ones ? index : wider_ones);
    return Interval{start, start + width - (index < wider_ones ? 0 : 1)}.at_random(draw);
  }

  // pow(NaN, 0) is 1 and hypot(NaN, inf) is inf, but the C standard says so only of quiet NaNs.
  ASSAY_HOST_DEVICE Bits quiet(Bits bits) const {
    return format.is_nan(bits) ? bits | format.smallest_normal / 2 : bits;
  }

  ASSAY_HOST_DEVICE Input at_ordinals(Bits x, Bits y) const {
    if (!has_y()) return {format.bits_at(x)};
    const Bits y_bits = quiet(y_at(y));
    const bool is_cut = arguments == Arguments::x_whole_y && !format.is_nan(y_bits);
    return {quiet(format.bits_at(x)), is_cut ? format.encode(trunc(format.decode(y_bits))) : y_bits};
  }
};

}  // namespace assay::accuracy

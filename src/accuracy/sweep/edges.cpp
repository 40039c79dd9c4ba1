#include "accuracy/sweep/edges.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace assay::accuracy {
namespace {

// Each of `xs`, with each of `ys` if there are two arguments, that lies in the domain.
std::vector<Input> inputs_of(const std::vector<Bits>& xs, const std::vector<Bits>& ys, const Inputs& domain) {
  std::vector<Input> inputs;
  for (const Bits x : xs) {
    for (const Bits y : domain.has_y() ? ys : std::vector<Bits>{0}) {
      const double value = domain.format.decode(y);
      const bool is_taken =
          domain.arguments != Arguments::x_whole_y || std::isnan(value) || std::trunc(value) == value;
      if (is_taken && domain.spans({x, y})) inputs.push_back({x, y});
    }
  }
  return inputs;
}

// The two numbers at each end. An interval of all bit patterns ends in NaNs, and so has none.
std::vector<Bits> ends_of(const Interval& interval, const Format& format) {
  std::vector<Bits> ends;
  for (const Bits ordinal : std::set{interval.first, interval.first + 1, interval.last - 1, interval.last}) {
    if (interval.holds(ordinal) && !format.is_nan(format.bits_at(ordinal)))
      ends.push_back(format.bits_at(ordinal));
  }
  return ends;
}

// A set of magnitudes, each of which becomes an input with either sign.
class Numbers {
 public:
  explicit Numbers(const Format& format) : format_(format) {}

  void add_bits(Bits size, Bits reach = 0) {
    for (Bits near = size > reach ? size - reach : 0; near <= size + reach; ++near) {
      if (near <= format_.magnitude(format_.last_ordinal())) sizes_.insert(near);
    }
  }
  void add(double value, Bits reach = 0) { add_bits(format_.encode(std::abs(value)), reach); }

  std::vector<Input> inputs_in(const Inputs& domain) const {
    std::vector<Bits> xs;
    for (const Bits size : sizes_) {
      xs.push_back(size);
      if (format_.has_zero()) xs.push_back(size | format_.sign);
    }
    return inputs_of(xs, xs, domain);
  }

 private:
  Format format_;
  std::set<Bits> sizes_;
};

Numbers special_numbers(const Format& format) {
  Numbers numbers(format);
  for (const double value : {0.0, 0.5, 1.0, 2.0, 3.0, HUGE_VAL}) numbers.add(value);
  numbers.add_bits(format.nan());
  return numbers;
}

void add_for_one_argument(const Format& format, Numbers& numbers) {
  const int least_exponent = format.min_exponent - format.digits;
  for (int exponent = least_exponent + 1; exponent <= format.max_exponent; ++exponent)
    numbers.add(std::ldexp(1.0, exponent), 1);
  for (int n = 1; n <= 400; ++n) {
    numbers.add(n / 2.0, 1);
    numbers.add(n * M_PI_2, 1);
  }
  for (const int exponent :
       {format.max_exponent + 1, format.max_exponent + 2, format.min_exponent, least_exponent}) {
    for (const double logarithm_of_two : {M_LN2, 1.0, M_LN2 / M_LN10})
      numbers.add(exponent * logarithm_of_two, 8);
  }
  for (int n = 1; n <= 23; ++n) numbers.add(std::pow(10.0, n), 1);
  if (format.width == 64) {
    // Of all doubles, the nearest to a multiple of pi/2.
    numbers.add(std::ldexp(6381956970095103.0, 797), 1);
  } else {
    // Cancellation is worst beside 1, but a few inputs there can be right by luck.
    numbers.add(1, 256);
    for (int n = 1; n < format.digits; ++n) {
      for (const double side : {-1.0, 1.0}) numbers.add(1 + std::ldexp(side, -n), 1);
    }
  }
}

// A cast goes wrong at the ties of its result's format, which hardly any draw would hit. These are the first
// and the last numbers of each binade, and the points midway between them.
void add_ties(const Format& results, Numbers& numbers) {
  constexpr Bits at_each_end = 4;
  const Bits per_binade = results.smallest_normal;
  for (int exponent = results.min_exponent - 1; exponent <= results.max_exponent; ++exponent) {
    const bool is_subnormal = exponent < results.min_exponent;
    const double ulp = std::ldexp(1.0, std::max(exponent, results.min_exponent) + 1 - results.digits);
    for (Bits step = 0; step < std::min(at_each_end, per_binade); ++step) {
      for (const Bits place : {step, per_binade - 1 - step}) {
        const auto ulps = static_cast<double>(is_subnormal ? place : per_binade + place);
        numbers.add(ulps * ulp, 1);
        numbers.add((ulps + 0.5) * ulp, 1);
      }
    }
  }
}

}  // namespace

std::vector<Input> special_cases(const Inputs& domain) {
  return special_numbers(domain.format).inputs_in(domain);
}

std::vector<Input> edge_cases(const Inputs& domain) {
  const Format& format = domain.format;
  Numbers numbers = special_numbers(format);
  for (const Bits size : {Bits{1}, format.smallest_normal, format.one(), format.infinity})
    numbers.add_bits(size, 2);
  for (const int exponent :
       {format.digits - 1, format.digits, format.max_exponent / 2, format.max_exponent}) {
    numbers.add(std::ldexp(1.0, exponent), 1);
    numbers.add(std::ldexp(1.0, -exponent), 1);
    numbers.add(exponent + 1, 1);
  }
  for (const double value : {0.25, 1.0 / 3, 1.5, M_SQRT2, 4.0, 5.0, 10.0}) numbers.add(value);
  if (!domain.has_y()) add_for_one_argument(format, numbers);
  const Format results = domain.formats().results;
  if (!domain.has_y() && results.digits < format.digits) add_ties(results, numbers);
  return numbers.inputs_in(domain);
}

void add_ends_of_range(const Inputs& domain, std::vector<Input>& inputs) {
  const std::vector<Bits> ys =
      domain.has_y() ? ends_of(domain.range_of_y(), domain.format) : std::vector<Bits>();
  for (const Input& end : inputs_of(ends_of(domain.domain.x, domain.format), ys, domain)) {
    const auto is_same = [&](const Input& input) { return input.x == end.x && input.y == end.y; };
    if (std::none_of(inputs.begin(), inputs.end(), is_same)) inputs.push_back(end);
  }
}

InputList::InputList(const Inputs& domain, const std::vector<Input>& list) : domain_(domain) {
  for (const Input& input : list) points_.push_back(domain.point_at(input));
}

Inputs InputList::inputs() const {
  Inputs list{domain_.format, domain_.arguments, domain_.domain, Inputs::Way::boxes, points_.size()};
  list.boxes = points_.data();
  list.counts_y = domain_.counts_y;
  list.result_type = domain_.result_type;
  return list;
}

}  // namespace assay::accuracy

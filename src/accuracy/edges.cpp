#include "accuracy/edges.hpp"

#include <cmath>
#include <set>

namespace assay::accuracy {
namespace {

// Sizes, to which both signs are added at the end.
class Numbers {
 public:
  explicit Numbers(const Format& format) : format_(format) {}

  void add_bits(Bits size, Bits reach = 0) {
    for (Bits near = size > reach ? size - reach : 0; near <= size + reach; ++near) sizes_.insert(near);
  }
  void add(double value, Bits reach = 0) { add_bits(format_.encode(std::abs(value)), reach); }

  std::vector<Input> inputs_in(const Inputs& domain) const {
    std::vector<Bits> xs;
    for (const Bits size : sizes_) xs.insert(xs.end(), {size, size | format_.sign});
    std::vector<Input> inputs;
    for (const Bits x : xs) {
      for (const Bits y : domain.has_y() ? xs : std::vector<Bits>{0}) {
        const double value = format_.decode(y);
        const bool is_taken =
            domain.arguments != Arguments::x_whole_y || std::isnan(value) || std::trunc(value) == value;
        if (is_taken && domain.spans({x, y})) inputs.push_back({x, y});
      }
    }
    return inputs;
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
  // Of all doubles, the nearest to a multiple of pi/2.
  if (format.width == 64) numbers.add(std::ldexp(6381956970095103.0, 797), 1);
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
  return numbers.inputs_in(domain);
}

InputList::InputList(const Inputs& domain, const std::vector<Input>& list) : domain_(domain) {
  for (const Input& input : list) points_.push_back(domain.point_at(input));
}

Inputs InputList::inputs() const {
  Inputs list{domain_.format, domain_.arguments, domain_.domain, Inputs::Way::boxes, points_.size()};
  list.boxes = points_.data();
  list.counts_y = domain_.counts_y;
  return list;
}

}  // namespace assay::accuracy

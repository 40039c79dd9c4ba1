#include "accuracy/matrix/long_sums.hpp"

#include <cmath>

namespace assay::matrix {
namespace {

constexpr int sums = 32;

// Fills a dot product's factors, and returns the sum of their products.
double draw_factors(const Unit& unit, std::uint64_t seed, Dot& dot) {
  const Format format = format_of(unit.type);
  const auto draw = [&](Line& line, int k, int index) {
    auto bits = static_cast<std::uint32_t>(format.encode(gpu::random_fraction(seed, index)));
    if (unit.type == Element::tf32) bits &= ~tf32_ignored_bits;
    put_element(line, format.width, k, bits);
    return format.decode(bits);
  };
  double total = 0;
  for (int k = 0; k < unit.depth; ++k) total += draw(dot.a, k, 2 * k) * draw(dot.b, k, 2 * k + 1);
  return total;
}

}  // namespace

LongSums long_sums(const Unit& unit) {
  constexpr int parts = long_sum_terms / terms_between_promotions;
  const int steps = long_sum_terms / unit.depth;
  const int steps_a_part = steps / parts;
  std::vector<Dot> whole(steps * sums);
  std::vector<Dot> in_parts(whole.size());
  std::vector<double> exact(sums);
  for (int step = 0; step < steps; ++step) {
    for (int i = 0; i < sums; ++i) {
      Dot& dot = whole[step * sums + i];
      exact[i] += draw_factors(unit, gpu::random_bits(i, step), dot);
      in_parts[(step % steps_a_part * parts + step / steps_a_part) * sums + i] = dot;
    }
  }
  const std::vector<float> kept = unit.accumulate(whole, steps);
  const std::vector<float> partial = unit.accumulate(in_parts, steps_a_part);
  LongSums found;
  for (int i = 0; i < sums; ++i) {
    float promoted = 0;
    for (int part = 0; part < parts; ++part) promoted += partial.at(part * sums + i);
    found.error += std::abs(kept.at(i) / exact[i] - 1) / sums;
    found.promoted_error += std::abs(promoted / exact[i] - 1) / sums;
    for (const float result : {kept[i], promoted})
      found.digest = gpu::random_bits(found.digest, gpu::bit_cast<std::uint32_t>(result));
  }
  return found;
}

}  // namespace assay::matrix

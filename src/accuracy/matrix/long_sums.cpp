#include "accuracy/matrix/long_sums.hpp"

#include <cmath>
#include <utility>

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
  dot.a = dot.b = {};
  double total = 0;
  for (int k = 0; k < unit.depth; ++k) total += draw(dot.a, k, 2 * k) * draw(dot.b, k, 2 * k + 1);
  return total;
}

}  // namespace

LongSums long_sums(const Unit& unit) {
  // The second half of the dots have the same factors as the first, and are promoted.
  std::vector<Dot> dots(2 * sums);
  std::vector<double> exact(sums);
  std::vector<float> promoted(sums);
  for (int done = unit.depth; done <= long_sum_terms; done += unit.depth) {
    for (int i = 0; i < sums; ++i) {
      exact[i] += draw_factors(unit, gpu::random_bits(i, done), dots[i]);
      dots[sums + i] = {dots[i].a, dots[i].b, dots[sums + i].c};
    }
    const std::vector<float> results = unit.compute(dots);
    for (int i = 0; i < 2 * sums; ++i) dots[i].c = results.at(i);
    if (done % terms_between_promotions != 0) continue;
    for (int i = 0; i < sums; ++i) promoted[i] += std::exchange(dots[sums + i].c, 0.0F);
  }
  LongSums found;
  for (int i = 0; i < sums; ++i) {
    found.error += std::abs(dots[i].c / exact[i] - 1) / sums;
    found.promoted_error += std::abs(promoted[i] / exact[i] - 1) / sums;
    for (const float result : {dots[i].c, promoted[i]})
      found.digest = gpu::random_bits(found.digest, gpu::bit_cast<std::uint32_t>(result));
  }
  return found;
}

}  // namespace assay::matrix

#include "accuracy/matrix/unit.hpp"

namespace assay::matrix {

float predict(const Model& model, const Dot& dot) {
  const int width = format_of(model.type).width;
  Factor a[most_depth];
  Factor b[most_depth];
  for (int k = 0; k < model.depth; ++k) {
    a[k] = factor_of(model, element_of(dot.a, width, k));
    b[k] = factor_of(model, element_of(dot.b, width, k));
  }
  return multiply_add(model, [&a](int k) { return a[k]; }, [&b](int k) { return b[k]; }, dot.c);
}

std::vector<Dot> draw_dots(const Unit& unit, Reach reach, int count, std::uint64_t seed) {
  std::vector<Dot> dots;
  dots.reserve(count);
  for (int i = 0; i < count; ++i) {
    const Draw draw(unit.type, unit.depth, reach,
                    gpu::random_bits(seed, i * reaches + static_cast<int>(reach)));
    dots.push_back({draw.row(0), draw.column(0), draw.accumulator(0)});
  }
  return dots;
}

}  // namespace assay::matrix

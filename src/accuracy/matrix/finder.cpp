#include "accuracy/matrix/finder.hpp"

#include <algorithm>
#include <utility>

namespace assay::matrix {
namespace {

constexpr int least_fraction_bits = 8;
constexpr std::uint64_t seed = 1;

class Evidence {
 public:
  Evidence(const Unit& unit, const std::vector<Dot>& dots) {
    const std::vector<float> results = unit.compute(dots);
    for (std::size_t i = 0; i < dots.size(); ++i) seen_.emplace_back(dots[i], results.at(i));
  }

  bool allows(const Model& model) {
    const auto against = std::find_if(seen_.begin(), seen_.end(), [&](const auto& one) {
      return !same_result(predict(model, one.first), one.second);
    });
    if (against == seen_.end()) return true;
    // What struck out this model is likely to strike out the next, so it moves to the front.
    std::rotate(seen_.begin(), against, against + 1);
    return false;
  }

  // Returns the fraction bits that any result uses. Where C is not zero, the last bits may be C's.
  int sum_bits() const {
    std::uint32_t used = detail::float_unit;
    for (const auto& [dot, result] : seen_) used |= dot.c == 0 ? gpu::bit_cast<std::uint32_t>(result) : 0;
    return 23 - __builtin_ctz(used);
  }

 private:
  std::vector<std::pair<Dot, float>> seen_;
};

// Replaces each model by one for each value of a parameter. The earlier values stay in front.
template <class T>
void vary(std::vector<Model>& models, T Model::* parameter, const std::vector<T>& values) {
  std::vector<Model> varied;
  varied.reserve(models.size() * values.size());
  for (const T value : values) {
    for (Model model : models) {
      model.*parameter = value;
      varied.push_back(model);
    }
  }
  models = std::move(varied);
}

std::vector<int> from_to(int first, int last) {
  std::vector<int> values;
  for (int value = first; value <= last; ++value) values.push_back(value);
  return values;
}

std::vector<Model> ways_of_adding(const Unit& unit, int sum_bits) {
  std::vector<Model> models;
  for (int block = unit.depth; block >= 1; block /= 2) {
    const int shortest_run = block == unit.depth ? block : 1;
    for (int run = block; run >= shortest_run; run /= 2)
      models.push_back({unit.type, unit.depth, block, run, 0, sum_bits});
  }
  vary(models, &Model::fraction_bits, from_to(least_fraction_bits, most_fraction_bits));
  vary(models, &Model::term_rounding, {Rounding::toward_zero, Rounding::nearest_even, Rounding::down});
  vary(models, &Model::sum_rounding,
       {Rounding::toward_zero, Rounding::nearest_even, Rounding::down, Rounding::up});
  vary(models, &Model::adds_c_last, {false, true});
  return models;
}

std::vector<Model> with_every_ending(std::vector<Model> models) {
  vary(models, &Model::subnormal_inputs,
       {SubnormalInputs::kept, SubnormalInputs::normalised, SubnormalInputs::flushed});
  vary(models, &Model::flushes_sums, {false, true});
  vary(models, &Model::keeps_sign_of_underflow, {false, true});
  vary(models, &Model::saturates, {false, true});
  std::vector<int> exponents = from_to(-140, -126);
  exponents.insert(exponents.begin(), no_least_exponent);
  vary(models, &Model::least_exponent, exponents);
  return models;
}

std::vector<Dot> extreme_dots(const Unit& unit, std::vector<Dot> dots) {
  // The least exponent shows in about one tiny sum in a thousand, and only if products can be that small.
  const int tiny = format_of(unit.type).min_exponent < -63 ? 16384 : 512;
  for (const Reach reach : {Reach::special, Reach::huge, Reach::anywhere, Reach::tiny}) {
    const std::vector<Dot> drawn = draw_dots(unit, reach, reach == Reach::tiny ? tiny : 512, seed);
    dots.insert(dots.end(), drawn.begin(), drawn.end());
  }
  return dots;
}

}  // namespace

Fit find_model(const Unit& unit, const std::vector<Dot>& further) {
  Evidence ordinary(unit, draw_dots(unit, Reach::ordinary, 1024, seed));
  std::vector<Model> left;
  for (const Model& model : ways_of_adding(unit, ordinary.sum_bits())) {
    if (ordinary.allows(model)) left.push_back(model);
  }
  if (left.empty()) return {};
  Evidence extreme(unit, extreme_dots(unit, further));
  for (const Model& model : with_every_ending(left)) {
    if (extreme.allows(model)) return {model, true};
  }
  return {left.front(), false};
}

}  // namespace assay::matrix

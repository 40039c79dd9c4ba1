// Matrix units in software. They work on values in long doubles, and share no arithmetic with the model.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "accuracy/matrix/unit.hpp"

namespace assay::test {

using Numbers = std::vector<double>;
using Arithmetic = std::function<float(const Numbers& a, const Numbers& b, float c)>;

inline Numbers numbers_in(const matrix::Line& line, Element type, int depth) {
  const Format format = format_of(type);
  Numbers numbers;
  for (int k = 0; k < depth; ++k) {
    const std::uint32_t bits = matrix::element_of(line, format.width, k);
    numbers.push_back(format.decode(type == Element::tf32 ? bits >> 13U << 13U : bits));
  }
  return numbers;
}

// To be quick, it tries at most 5,000 dot products of a proof.
inline matrix::Unit unit_of(Element type, int depth, const Arithmetic& arithmetic) {
  matrix::Unit unit{type, "mma", depth};
  unit.accumulate = [=](const std::vector<matrix::Dot>& dots, int steps) {
    std::vector<float> sums(dots.size() / steps);
    for (std::size_t i = 0; i < dots.size(); ++i) {
      const auto& [a, b, c] = dots[i];
      float& sum = sums[i % sums.size()];
      sum = arithmetic(numbers_in(a, type, depth), numbers_in(b, type, depth), i < sums.size() ? c : sum);
    }
    return sums;
  };
  unit.prove = [unit](const matrix::Model& model, std::uint64_t count, std::uint64_t seed) {
    const auto each =
        static_cast<int>(std::min<std::uint64_t>(gpu::divide_up<std::uint64_t>(count, 5), 1000));
    matrix::Proof proof;
    for (int reach = 0; reach < matrix::reaches; ++reach) {
      const auto dots = matrix::draw_dots(unit, static_cast<matrix::Reach>(reach), each, seed);
      const std::vector<float> results = unit.compute(dots);
      for (std::size_t i = 0; i < dots.size(); ++i, ++proof.inputs) {
        if (matrix::same_result(results[i], matrix::predict(model, dots[i]))) continue;
        ++proof.mismatches;
        proof.example = {dots[i], results[i]};
      }
    }
    return proof;
  };
  return unit;
}

// A block multiply-add as Khattak and Mikaitis describe NVIDIA's, with the parameters of their MATLAB models.
struct BlockFma {
  Element type;
  int size;
  int extra_alignment_bits;  // beyond a float's 23
  int least_exponent = matrix::no_least_exponent;
  bool rounds_to_nearest = false;

  float operator()(const Numbers& a, const Numbers& b, float c) const {
    for (std::size_t first = 0; first < a.size(); first += size) c = add_block(&a[first], &b[first], c);
    return c;
  }

  float add_block(const double* a, const double* b, float c) const {
    const int least = format_of(type).min_exponent;
    const auto exponent = [](long double x, int floor) { return std::max(std::ilogb(x), floor); };
    double plain = c;
    for (int k = 0; k < size; ++k) plain += a[k] * b[k];
    if (!std::isfinite(plain)) return static_cast<float>(plain);
    int top = c != 0 ? exponent(c, -126) : least_exponent;
    for (int k = 0; k < size; ++k) {
      if (a[k] * b[k] != 0) top = std::max(top, exponent(a[k], least) + exponent(b[k], least));
    }
    const long double per_unit = std::ldexp(1.0L, 23 + extra_alignment_bits - top);
    long double sum = std::trunc(c * per_unit);
    for (int k = 0; k < size; ++k) sum += std::trunc(a[k] * b[k] * per_unit);
    if (sum == 0) return 0;
    const long double last =
        std::ldexp(1.0L, exponent(sum / per_unit, -126) - 23 - std::min(extra_alignment_bits, 0));
    const long double steps = sum / per_unit / last;
    const long double result = (rounds_to_nearest ? std::rint(steps) : std::trunc(steps)) * last;
    if (std::abs(result) > std::numeric_limits<float>::max()) return result < 0 ? -HUGE_VALF : HUGE_VALF;
    return result == 0 ? 0 : static_cast<float>(result);
  }
};

inline matrix::Unit unit_of(const BlockFma& fma) {
  return unit_of(fma.type, 256 / format_of(fma.type).width, fma);
}

// Rounded products are added in pairs, and each four are added to C, as on AMD's MI200. No model fits this.
inline float pairwise(const Numbers& a, const Numbers& b, float c) {
  const auto product = [&](std::size_t k) { return static_cast<float>(a[k] * b[k]); };
  for (std::size_t k = 0; k < a.size(); k += 4)
    c += (product(k) + product(k + 1)) + (product(k + 2) + product(k + 3));
  return c;
}

}  // namespace assay::test

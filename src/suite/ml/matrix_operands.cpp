#include "suite/ml/matrix_operands.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <numeric>

namespace assay::suite {
namespace {

constexpr int group = 4;  // of neighbours, in which a sparse A has two zeros
// Sums stay under 2^7, so a float holds this many bits after the point, with one to spare.
constexpr int exact_fraction_bits = 16;

int fraction_bits_of(Element type) { return type == Element::tf32 ? 10 : format_of(type).digits - 1; }

class Lines {
 public:
  Lines(Element type, Sums sums, int depth, std::uint64_t seed)
      : type_(type), sums_(sums), half_(depth / 2), seed_(seed) {}

  std::vector<double> draw(bool is_a, bool is_sparse) {
    std::vector<double> values(std::size_t{2} * half_ * MatrixOperands::lines);
    for (double* line = values.data(); line != values.data() + values.size(); line += 2 * half_) {
      // Lines lie on both sides of 1, so that every bit of the exponent is used.
      const int scale = below(8) - 2;
      for (int k = 0; k < half_; ++k) line[k] = number(scale, (k / group % 2 == 0) == is_a);
      if (is_sparse) thin_out(line);
      line[0] = counting_factor(scale);
      for (int k = 0; k < half_; ++k) line[twin_of(k)] = is_a ? -line[k] : line[k];
      if (is_a) line[twin_of(0)] = 0;
    }
    return values;
  }

 private:
  int below(int limit) { return static_cast<int>(gpu::random_bits(seed_, draws_++) % limit); }

  // A twin lies a group further on, so that a faulty multiplier does not cancel its own error.
  int twin_of(int k) const { return half_ + (k + group) % half_; }

  // No number is zero or subnormal.
  double number(int scale, bool keeps_all_bits) {
    const double sign = below(2) == 0 ? 1 : -1;
    if (type_ == Element::i8) return sign * (1 + below(127));
    int bits = fraction_bits_of(type_);
    if (sums_ == Sums::exact && !keeps_all_bits) bits = std::min(bits, exact_fraction_bits - bits);
    // As among evenly spread numbers, each lower exponent is half as likely.
    if (sums_ == Sums::rounded) scale -= __builtin_ctz(16 + below(16));
    return sign * std::ldexp((1 << bits) + below(1 << bits), scale - bits);
  }

  // The product of two of these is the last place of an exact sum.
  double counting_factor(int scale) const {
    if (type_ == Element::i8) return 1;
    return std::ldexp(1.0, scale - std::min(fraction_bits_of(type_), exact_fraction_bits / 2));
  }

  // The first element stays, since it counts.
  void thin_out(double* line) {
    for (int first = 0; first < half_; first += group) {
      const int kept = first == 0 ? 0 : below(group);
      const int also_kept = (kept + 1 + below(group - 1)) % group;
      for (int i = 0; i < group; ++i) {
        if (i != kept && i != also_kept) line[first + i] = 0;
      }
    }
  }

  Element type_;
  Sums sums_;
  int half_;
  std::uint64_t seed_;
  std::uint64_t draws_ = 0;
};

MatrixOperands drawn(Element type, Sums sums, bool is_sparse, std::uint64_t seed) {
  const int depth = (is_sparse ? 2 : 1) * MatrixOperands::line_bytes * 8 / format_of(type).width;
  Lines lines(type, sums, depth, seed);
  return {depth, lines.draw(true, is_sparse), lines.draw(false, false)};
}

}  // namespace

MatrixOperands MatrixOperands::dense(Element type, Sums sums, std::uint64_t seed) {
  return drawn(type, sums, false, seed);
}

MatrixOperands MatrixOperands::sparse(Element type, std::uint64_t seed) {
  return drawn(type, Sums::exact, true, seed);
}

std::vector<float> MatrixOperands::exact_sums(int repeats) const {
  std::vector<float> sums(std::size_t{lines} * lines);
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const double* row = &a[i / lines * depth];
    const double* column = &b[i % lines * depth];
    const double first_half = std::inner_product(row, row + depth / 2, column, 0.0);
    const double whole = std::inner_product(row + depth / 2, row + depth, column + depth / 2, first_half);
    sums[i] = static_cast<float>(repeats * whole + first_half);
  }
  return sums;
}

CompressedRows::CompressedRows(const std::vector<double>& a) : places(a.size() / 16) {
  for (std::size_t first = 0; first < a.size(); first += group) {
    const double* four = &a[first];
    // A group with three zeros keeps one of them.
    std::ptrdiff_t spare = std::count(four, four + group, 0.0) - 2;
    for (unsigned i = 0; i < group; ++i) {
      if (four[i] == 0 && spare-- <= 0) continue;
      places[values.size() / 8] |= i << (values.size() % 8 * 2);
      values.push_back(four[i]);
    }
  }
}

std::vector<std::uint32_t> encoded(const std::vector<double>& values, Element type) {
  const Format format = format_of(type);
  std::vector<std::uint32_t> words(values.size() * format.bytes() / 4);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Bits bits =
        format.is_integer() ? static_cast<Bits>(std::llround(values[i])) : format.encode(values[i]);
    std::memcpy(reinterpret_cast<std::byte*>(words.data()) + i * format.bytes(), &bits, format.bytes());
  }
  return words;
}

}  // namespace assay::suite

// Operands for a kernel that adds the same product to its sums thousands of times, and then the first half of
// it once more. The second half of each dot product cancels the first, so the sums stay as small as the
// terms, and their low bits keep their meaning. One tiny term is not cancelled, and counts the repeats.
#pragma once

#include <cstdint>
#include <vector>

#include "suite/ml/matrix_type.hpp"

namespace assay::suite {

// With `rounded`, mantissas are full and exponents vary as in real data, so only a model of the unit can
// predict the sums. With `exact`, no unit has anything to round. A line then has one exponent, and in the
// types of 11 bits, one factor of each term has 7: that of A and that of B in turn.
enum class Sums : bool { rounded, exact };

// The rows of A and the columns of B.
struct MatrixOperands {
  static constexpr int lines = 128;
  static constexpr int line_bytes = 128;  // of A, without the zeros of a sparse one
  static constexpr int most_repeats = 2048;

  // A sparse A is twice as deep, and has two zeros in each four elements.
  static MatrixOperands dense(Element type, Sums sums, std::uint64_t seed);
  static MatrixOperands sparse(Element type, std::uint64_t seed);

  // Returns the sums by rows, as they are if nothing is rounded.
  std::vector<float> exact_sums(int repeats) const;

  int depth;
  std::vector<double> a;
  std::vector<double> b;
};

// A sparse A as the matrix unit takes it.
struct CompressedRows {
  explicit CompressedRows(const std::vector<double>& a);

  std::vector<double> values;         // two of each four
  std::vector<std::uint16_t> places;  // two bits for each value, which say where among its four it belongs
};

// Returns the values in that type's format, packed into words.
std::vector<std::uint32_t> encoded(const std::vector<double>& values, Element type);

}  // namespace assay::suite

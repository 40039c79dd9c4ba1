#include "suite/ml/matrix_operands.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "accuracy/matrix/model.hpp"

namespace assay::suite {
namespace {

using Words = std::vector<std::uint32_t>;

constexpr Element floating_types[] = {Element::tf32, Element::f16, Element::bf16, Element::e4m3};
constexpr int lines = MatrixOperands::lines;

int depth_of_an_instruction(Element type) { return 256 / format_of(type).width; }

matrix::Model hopper(Element type) {
  const int depth = depth_of_an_instruction(type);
  if (type == Element::e4m3) return {type, depth, depth, depth, 13, 13};
  return {type, depth, depth, depth, 25, 23};
}

// A unit that keeps fewer bits than Hopper's, and rounds them another way.
matrix::Model coarse(Element type) {
  const int bits = type == Element::e4m3 ? 13 : 23;
  return {type, depth_of_an_instruction(type), 4, 4, bits, bits, matrix::Rounding::down};
}

// Returns the first `count` sums of the diagonal, as the kernel leaves them on such a unit.
std::vector<float> diagonal(const matrix::Model& model, const Words& a, const Words& b, int repeats,
                            int count) {
  const int depth = 4 * model.depth;
  std::vector<float> sums(count);
  for (int i = 0; i < count; ++i) {
    const std::size_t first = i * MatrixOperands::line_bytes / 4;
    for (int done = 0; done <= repeats; ++done)
      sums[i] = matrix::dot(model, &a[first], &b[first], done < repeats ? depth : depth / 2, sums[i]);
  }
  return sums;
}

Words without_bit(Words words, Element type, int bit) {
  const int width = format_of(type).width;
  for (std::uint32_t& word : words) {
    for (int first = type == Element::tf32 ? 13 : 0; first < 32; first += width)
      word &= ~(1U << (first + bit));
  }
  return words;
}

TEST(MatrixOperands, ExactOnesGiveTheSameSumsOnEveryUnit) {
  constexpr int repeats = MatrixOperands::most_repeats;
  for (const Element type : floating_types) {
    const auto operands = MatrixOperands::dense(type, Sums::exact, 42);
    const std::vector<float> expected = operands.exact_sums(repeats);
    for (const matrix::Model& model : {hopper(type), coarse(type)}) {
      const auto got = diagonal(model, encoded(operands.a, type), encoded(operands.b, type), repeats, 3);
      for (std::size_t i = 0; i < got.size(); ++i)
        EXPECT_EQ(got[i], expected[i * (lines + 1)]) << format_of(type).name;
    }
  }
}

TEST(MatrixOperands, LosingAnyMantissaBitOfEitherChangesTheSums) {
  for (const Element type : floating_types) {
    for (const Sums sums : {Sums::rounded, Sums::exact}) {
      const auto operands = MatrixOperands::dense(type, sums, 42);
      const Words a = encoded(operands.a, type);
      const Words b = encoded(operands.b, type);
      const auto sums_of = [&](const Words& x, const Words& y) { return diagonal(hopper(type), x, y, 4, 2); };
      const int bits = type == Element::tf32 ? 10 : format_of(type).digits - 1;
      for (int bit = 0; bit < bits; ++bit) {
        EXPECT_NE(sums_of(without_bit(a, type, bit), b), sums_of(a, b)) << format_of(type).name << " " << bit;
        EXPECT_NE(sums_of(a, without_bit(b, type, bit)), sums_of(a, b)) << format_of(type).name << " " << bit;
      }
    }
  }
}

TEST(MatrixOperands, RoundedOnesShowAUnitThatRoundsWrongly) {
  for (const Element type : {Element::tf32, Element::f16, Element::e4m3}) {
    const auto operands = MatrixOperands::dense(type, Sums::rounded, 42);
    const Words a = encoded(operands.a, type);
    const Words b = encoded(operands.b, type);
    matrix::Model faulty = hopper(type);
    --faulty.fraction_bits;
    EXPECT_NE(diagonal(faulty, a, b, 4, lines), diagonal(hopper(type), a, b, 4, lines))
        << format_of(type).name;
  }
}

TEST(MatrixOperands, EverySumCountsTheRepeats) {
  for (const Element type : matrix_types) {
    for (const auto& operands :
         {MatrixOperands::dense(type, Sums::exact, 7), MatrixOperands::sparse(type, 7)}) {
      const std::vector<float> all = operands.exact_sums(MatrixOperands::most_repeats);
      const std::vector<float> fewer = operands.exact_sums(MatrixOperands::most_repeats - 1);
      EXPECT_TRUE(std::equal(all.begin(), all.end(), fewer.begin(), std::greater<>()))
          << format_of(type).name;
    }
  }
}

TEST(MatrixOperands, AreNumbersOfTheirType) {
  for (const Element type : floating_types) {
    const Format format = format_of(type);
    for (const double value : MatrixOperands::dense(type, Sums::rounded, 1).b) {
      const Bits bits = format.encode(value);
      ASSERT_EQ(format.decode(bits), value);
      ASSERT_FALSE(format.is_subnormal(bits));
    }
  }
}

TEST(MatrixOperands, ASparseOneComesBackFromItsValuesAndPlaces) {
  const auto operands = MatrixOperands::sparse(Element::bf16, 42);
  const CompressedRows compressed(operands.a);
  ASSERT_EQ(compressed.values.size(), operands.a.size() / 2);
  std::vector<double> expanded(operands.a.size());
  const auto place_of = [&](std::size_t i) { return compressed.places[i / 8] >> (i % 8 * 2) & 3; };
  for (std::size_t i = 0; i < compressed.values.size(); i += 2) {
    ASSERT_LT(place_of(i), place_of(i + 1));  // as the instruction requires
    expanded[2 * i + place_of(i)] = compressed.values[i];
    expanded[2 * i + place_of(i + 1)] = compressed.values[i + 1];
  }
  EXPECT_EQ(expanded, operands.a);
}

TEST(MatrixOperands, AreEncodedInEachFormat) {
  const std::vector<double> values = {1, -3, 0, 4};
  EXPECT_EQ(encoded(values, Element::tf32), (Words{0x3f800000, 0xc0400000, 0, 0x40800000}));
  EXPECT_EQ(encoded(values, Element::f16), (Words{0xc2003c00, 0x44000000}));
  EXPECT_EQ(encoded(values, Element::bf16), (Words{0xc0403f80, 0x40800000}));
  EXPECT_EQ(encoded(values, Element::e4m3), Words{0x4800c438});
  EXPECT_EQ(encoded(values, Element::i8), Words{0x0400fd01});
}

}  // namespace
}  // namespace assay::suite

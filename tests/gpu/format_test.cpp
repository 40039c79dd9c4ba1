// The table of formats against known values, the compiler's conversions, and a search of all values.
#include "number/format.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cmath>
#include <string>
#include <vector>

namespace assay {
namespace {

// The two FP8 formats of the Open Compute Project, each made from the fields of a row.
constexpr Format e4m3 = Format::floating("e4m3", 4, 3, Infinities::no);
constexpr Format e5m2 = Format::floating("e5m2", 5, 2, Infinities::yes);

// What a format's specification says of it.
struct Known {
  Format format;
  int fraction_bits;
  int bias;
  Bits sign;
  Bits largest_bits;
  double largest;
  double least;
  Bits one;
  bool has_infinities;

  // The specification's formula. One past the largest number, it gives the value that would come next.
  double value_of(Bits bits) const {
    const auto exponent = static_cast<int>(bits >> fraction_bits);
    const double fraction = std::ldexp(bits % (Bits{1} << fraction_bits), -fraction_bits);
    return exponent == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, exponent - bias);
  }
};

class SmallFormat : public ::testing::TestWithParam<Known> {
 protected:
  const Known& known = GetParam();
  const Format& format = known.format;
};

INSTANTIATE_TEST_SUITE_P(All, SmallFormat,
                         ::testing::Values(Known{format_of(Element::f16), 10, 15, 0x8000, 0x7bff, 65504,
                                                 0x1p-24, 0x3c00, true},
                                           Known{format_of(Element::bf16), 7, 127, 0x8000, 0x7f7f, 0x1.fep127,
                                                 0x1p-133, 0x3f80, true},
                                           Known{e4m3, 3, 7, 0x80, 0x7e, 448, 0x1p-9, 0x38, false},
                                           Known{e5m2, 2, 15, 0x80, 0x7b, 57344, 0x1p-16, 0x3c, true}),
                         [](const auto& info) { return std::string(info.param.format.name); });

TEST_P(SmallFormat, HasItsLimits) {
  EXPECT_EQ(Bits{1} << (format.width - 1), known.sign);
  EXPECT_EQ(format.has_infinities(), known.has_infinities);
  EXPECT_EQ(format.decode(known.largest_bits), known.largest);
  EXPECT_EQ(format.decode(1), known.least);
  EXPECT_EQ(format.one(), known.one);
  EXPECT_EQ(format.max_exponent, std::ilogb(known.largest));
  EXPECT_TRUE(is_supported(format));
}

TEST_P(SmallFormat, EveryFiniteValueDecodesAndEncodes) {
  for (Bits bits = 0; bits <= known.largest_bits; ++bits) {
    ASSERT_TRUE(format.is_finite(bits) && !format.is_nan(bits));
    ASSERT_EQ(format.decode(bits), known.value_of(bits));
    ASSERT_EQ(format.decode(bits | known.sign), -known.value_of(bits));
    ASSERT_EQ(format.encode(known.value_of(bits)), bits);
    ASSERT_EQ(format.encode(-known.value_of(bits)), bits | known.sign);
  }
}

TEST_P(SmallFormat, EveryOtherPatternIsAnInfinityOrANan) {
  for (Bits size = known.largest_bits + 1; size < known.sign; ++size) {
    const bool is_nan = !known.has_infinities || size > known.largest_bits + 1;
    for (const Bits bits : {size, size | known.sign}) {
      ASSERT_FALSE(format.is_finite(bits));
      ASSERT_EQ(format.is_nan(bits), is_nan);
      ASSERT_EQ(std::isnan(format.decode(bits)), is_nan);
      ASSERT_EQ(format.decode(bits) == (bits == size ? HUGE_VAL : -HUGE_VAL), !is_nan);
    }
  }
  EXPECT_EQ(format.encode(NAN), known.sign - 1);
}

TEST_P(SmallFormat, EveryMidpointGoesToEvenAndItsNeighboursToTheNearest) {
  for (Bits bits = 0; bits <= known.largest_bits; ++bits) {
    const double midpoint = (known.value_of(bits) + known.value_of(bits + 1)) / 2;
    ASSERT_EQ(format.encode(midpoint), bits + bits % 2);
    ASSERT_EQ(format.encode(std::nextafter(midpoint, 0)), bits);
    ASSERT_EQ(format.encode(std::nextafter(midpoint, HUGE_VAL)), bits + 1);
  }
}

TEST_P(SmallFormat, AnOverflowGivesThePatternAfterTheLargestNumber) {
  for (const double value : {known.largest * 1.125, known.largest * 2, 1e300, HUGE_VAL}) {
    EXPECT_EQ(format.encode(value), known.largest_bits + 1);
    EXPECT_EQ(format.encode(-value), known.sign | (known.largest_bits + 1));
  }
}

TEST(Format, KnownEncodings) {
  EXPECT_EQ(format_of(Element::bf16).encode(3.140625), 0x4049U);
  EXPECT_EQ(e4m3.encode(256), 0x78U);  // an infinity in a format that has them
  EXPECT_EQ(e4m3.encode(464), 0x7eU);
  EXPECT_EQ(e4m3.encode(465), 0x7fU);
  EXPECT_EQ(e5m2.encode(-0.3125), 0xb5U);
  EXPECT_TRUE(format_of(Element::e4m3) == e4m3);
  EXPECT_FALSE(e5m2 == e4m3);
}

TEST(Format, E2m1HasSixteenNumbersAndSaturates) {
  constexpr Format e2m1 = format_of(Element::e2m1);
  const std::vector<double> sizes = {0, 0.5, 1, 1.5, 2, 3, 4, 6};
  for (Bits bits = 0; bits < sizes.size(); ++bits) {
    EXPECT_EQ(e2m1.decode(bits), sizes[bits]);
    EXPECT_EQ(e2m1.decode(bits | 8U), -sizes[bits]);
    EXPECT_EQ(e2m1.encode(-sizes[bits]), bits | 8U);
    if (bits > 0) {
      EXPECT_EQ(e2m1.encode((sizes[bits - 1] + sizes[bits]) / 2), bits - bits % 2);
    }
  }
  for (const double value : {7.0, 8.0, HUGE_VAL}) EXPECT_EQ(e2m1.encode(value), 7U);
  EXPECT_EQ(e2m1.last_ordinal(), 15U);
}

TEST(Format, AByteThatIsNoE2m1ReadsAsANan) {
  for (Bits bits = 0; bits < 256; ++bits)
    EXPECT_EQ(std::isnan(format_of(Element::e2m1).decode(bits)), bits >= 16) << bits;
}

TEST(Format, E8m0HasOnlyPowersOfTwo) {
  constexpr Format e8m0 = format_of(Element::e8m0);
  for (Bits bits = 0; bits < 255; ++bits) {
    const double power = std::ldexp(1.0, static_cast<int>(bits) - 127);
    EXPECT_EQ(e8m0.decode(bits), power);
    EXPECT_EQ(e8m0.encode(power * 1.49), bits);
    EXPECT_EQ(e8m0.encode(power * 1.5), bits + 1);
    EXPECT_EQ(e8m0.bits_at(e8m0.ordinal_of(bits)), bits);
  }
  EXPECT_EQ(e8m0.encode(1e-300), 0U);
  EXPECT_EQ(e8m0.decode(e8m0.one()), 1);
  for (const double value : {0.0, -1.0, HUGE_VAL}) EXPECT_TRUE(std::isnan(e8m0.decode(e8m0.encode(value))));
}

TEST(Format, StoresOnlyItsOwnWidth) {
  std::vector<std::uint8_t> bytes(3);
  e5m2.store(bytes.data(), 1, 0x3c);
  EXPECT_EQ(bytes, (std::vector<std::uint8_t>{0, 0x3c, 0}));
  EXPECT_EQ(e5m2.load(bytes.data(), 1), 0x3cU);
}

TEST(Format, RowsThatNeedMoreCodeAreNotSupported) {
  EXPECT_FALSE(is_supported(Format::floating("e2m1", 2, 1, Infinities::no)));
  EXPECT_FALSE(is_supported(Format::floating("e9m22", 9, 22, Infinities::yes)));
  EXPECT_FALSE(is_supported(Format::integer("i4", 4, true)));
}

TEST(Format, SingleRoundsAsTheCompilerDoes) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    for (std::uint64_t i = 0; i < 2000; ++i) {
      // Few digits make ties common.
      const auto whole =
          static_cast<std::int64_t>(gpu::random_bits(seed, 2 * i)) / (std::int64_t{1} << (i % 44));
      const double value = std::ldexp(static_cast<double>(whole),
                                      static_cast<int>(gpu::random_bits(seed, 2 * i + 1) % 340) - 220);
      RC_ASSERT(format_of(Element::f32).encode(value) ==
                gpu::bit_cast<std::uint32_t>(static_cast<float>(value)));
    }
  }));
}

}  // namespace
}  // namespace assay

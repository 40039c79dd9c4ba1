#include "suite/algorithms/reference_generators.hpp"

#include <gtest/gtest.h>

#include <iterator>
#include <vector>

namespace assay::suite {
namespace {

using Words = std::vector<std::uint32_t>;

constexpr Xorwow marsaglias_start = {{123456789, 362436069, 521288629, 88675123, 5783321}, 6615241};

Words draws(Xorwow generator, int count) {
  Words numbers(count);
  for (auto& number : numbers) number = generator.next();
  return numbers;
}

Words words_of(const PhiloxBlock& block) { return {std::begin(block.words), std::end(block.words)}; }

TEST(Xorwow, GivesTheKnownSequence) {
  EXPECT_EQ(draws(marsaglias_start, 3), (Words{246875399, 3690007200, 1264581005}));
}

TEST(Xorwow, AJumpEqualsItsSteps) {
  for (const int exponent : {0, 1, 10}) {
    Xorwow stepped = marsaglias_start;
    for (int step = 0; step < 1 << exponent; ++step) stepped.next();
    EXPECT_EQ(draws(XorwowJump(exponent).from(marsaglias_start), 8), draws(stepped, 8)) << exponent;
  }
}

TEST(Philox, GivesTheKnownAnswers) {
  EXPECT_EQ(words_of(philox({}, 0)), (Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(words_of(philox({{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}}, 0x299f31d0a4093822)),
            (Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

}  // namespace
}  // namespace assay::suite

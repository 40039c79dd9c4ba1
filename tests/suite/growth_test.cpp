#include "suite/common/growth.hpp"

#include <gtest/gtest.h>

namespace assay::suite {
namespace {

// Flips these bits before step `when`.
float end_of_chain(float x, int steps, int when = 0, std::uint32_t flips = 0) {
  for (int step = 0; step < steps; ++step) {
    if (step == when) x = gpu::bit_cast<float>(gpu::bit_cast<std::uint32_t>(x) ^ flips);
    x = grown(x, growth_rate<float>(steps));
  }
  return x;
}

float start_number(int index) {
  return with_room_to_grow(static_cast<float>(8 * gpu::random_fraction(1, index) - 4));
}

TEST(Growth, NoFlippedBitVanishes) {
  constexpr int steps = 1024;
  for (int trial = 0; trial < 100; ++trial) {
    const float start = start_number(trial);
    const float right = end_of_chain(start, steps);
    for (unsigned bit = 0; bit < 32; ++bit)
      ASSERT_NE(end_of_chain(start, steps, 10 * trial, 1U << bit), right);
  }
}

TEST(Growth, TheLowestBitLastsThroughTheLongestChain) {
  constexpr int steps = 32768;
  for (int trial = 0; trial < 50; ++trial)
    ASSERT_NE(end_of_chain(start_number(trial), steps, trial, 1), end_of_chain(start_number(trial), steps));
}

TEST(Growth, TheGreatestStartKeepsItsExponent) {
  const float start = with_room_to_grow(std::nextafter(2.0F, 0.0F));
  for (const int steps : {1, 4, 510, 8193, 32768}) {
    EXPECT_GT(end_of_chain(start, steps), 1.25F * start);
    EXPECT_LT(end_of_chain(start, steps), 2);
  }
}

}  // namespace
}  // namespace assay::suite

#include "accuracy/matrix/assess.hpp"

#include <gmock/gmock.h>

#include "matrix/simulated.hpp"

namespace assay::matrix {
namespace {

using test::BlockFma;
using test::Numbers;
using testing::HasSubstr;

constexpr BlockFma hopper_fp8{Element::e4m3, 32, -10};
constexpr BlockFma ampere_f16{Element::f16, 8, 1};

Record record_of(const Unit& unit) {
  Record record = subject_for(unit.type, unit.instruction);
  assess(unit, {5000}, [](double) {}, record);
  return record;
}

TEST(MatrixRecord, HasTheModelAndItsProof) {
  const Record record = record_of(test::unit_of(hopper_fp8));
  EXPECT_EQ(record.status, Status::ok);
  EXPECT_TRUE(record.checked);
  EXPECT_FALSE(record.undecided);
  EXPECT_EQ(record.value("block"), 32);
  EXPECT_EQ(record.value("fraction_bits"), 13);
  EXPECT_EQ(record.value("inputs"), 5000);
  EXPECT_EQ(record.value("mismatches"), 0);
}

// With the sum near 512, each product of about 1/4 loses about 2^-5 to the cut.
TEST(MatrixRecord, ShowsWhatThirteenBitsCostALongSum) {
  const Record record = record_of(test::unit_of(hopper_fp8));
  EXPECT_NEAR(record.value("sum_error").value_or(0), 7, 2);
  EXPECT_NEAR(record.value("promoted_sum_error").value_or(0), 0.1, 0.07);
  EXPECT_LT(record_of(test::unit_of(ampere_f16)).value("sum_error").value_or(1), 0.01);
}

TEST(MatrixRecord, IsUndecidedWhereNoModelFits) {
  const Record record = record_of(test::unit_of(Element::f16, 8, test::pairwise));
  EXPECT_EQ(record.status, Status::ok);
  EXPECT_TRUE(record.undecided);
  EXPECT_NE(record.warning("no_model"), nullptr);
  EXPECT_EQ(record.metric("block"), nullptr);
  EXPECT_NE(record.metric("sum_error"), nullptr);
}

// Returns a unit that is one bit off on the last dot product of any proof. It is too rare for the finder.
Unit rarely_off(bool every_time) {
  const Unit sound = test::unit_of(ampere_f16);
  const Dot odd = draw_dots(sound, Reach::ordinary, 1, 12345).front();
  const float result = std::nextafter(sound.compute({odd}).front(), HUGE_VALF);
  Unit unit = sound;
  unit.prove = [=](const Model& model, std::uint64_t count, std::uint64_t seed) {
    const Proof proof = sound.prove(model, count, seed);
    return Proof{proof.inputs, proof.mismatches + 1, Mismatch{odd, result}};
  };
  unit.accumulate = [=](const std::vector<Dot>& dots, int steps) {
    std::vector<float> results = sound.accumulate(dots, steps);
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (every_time && std::equal(odd.a.words, odd.a.words + 8, dots[i].a.words)) results[i] = result;
    }
    return results;
  };
  return unit;
}

TEST(MatrixRecord, IsUndecidedAfterAMismatchThatRepeats) {
  const Record record = record_of(rarely_off(true));
  EXPECT_EQ(record.status, Status::ok);
  EXPECT_TRUE(record.undecided);
  EXPECT_EQ(record.value("mismatches"), 1);
  EXPECT_EQ(record.worst.at(0).input.size(), 33U);
}

TEST(MatrixRecord, IsWrongAfterAMismatchThatDoesNotRepeat) {
  const Record record = record_of(rarely_off(false));
  EXPECT_EQ(record.status, Status::wrong);
  EXPECT_THAT(record.message, HasSubstr("erratic"));
}

TEST(MatrixRecord, IsWrongIfAFaultKeepsEveryModelFromFitting) {
  int calls = 0;
  const Record record =
      record_of(test::unit_of(Element::f16, 16, [&](const Numbers& a, const Numbers& b, float c) {
        return ampere_f16(a, b, c) * (++calls % 101 == 0 ? 2.0F : 1.0F);
      }));
  EXPECT_EQ(record.status, Status::wrong);
}

}  // namespace
}  // namespace assay::matrix

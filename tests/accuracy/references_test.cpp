#include <gtest/gtest.h>
#include <mpfr.h>

#include <cmath>

#include "accuracy/assessing.hpp"
#include "accuracy/exact.hpp"

namespace assay::accuracy {
namespace {

using gpu::F32;
using test::function_named;

double exact_at(const std::string& name, double x) {
  return exact_values(function_named(name), {F32::encode(x)}).front().value;
}

// A sample of all floats, every power of two, and the multiples of a quarter near zero.
std::vector<std::uint32_t> awkward_inputs() {
  const Inputs sample{0, std::uint64_t{1} << 32U, 4096, 3};
  std::vector<std::uint32_t> inputs(sample.count);
  for (std::uint32_t i = 0; i < sample.count; ++i) inputs[i] = sample.at(i);
  for (std::uint32_t binade = 0; binade < binades; ++binade) inputs.push_back(binade << 23U);
  for (int quarters = -700; quarters <= 700; ++quarters) inputs.push_back(F32::encode(quarters / 4.0));
  return inputs;
}

TEST(References, JudgeAsMpfrDoesWheneverTheyAreCertain) {
  const std::vector<std::uint32_t> inputs = awkward_inputs();
  for (const auto& function : all_functions()) {
    const std::vector<Exact> exact = exact_values(function, inputs);
    std::size_t certain = 0;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      // One step off, so that the size of the ulp shows.
      const std::uint32_t got = F32::encode(exact[i].value) ^ 1U;
      const Verdict ours = judge<F32>(got, function.reference(F32::decode(inputs[i])));
      const Verdict truth = judge<F32>(got, exact[i].value);
      if (!ours.is_certain) continue;
      ++certain;
      ASSERT_EQ(ours.expected, truth.expected) << function.name << " at " << hexadecimal(inputs[i]);
      if (truth.has_error) {
        ASSERT_NEAR(ours.error, truth.error, 0x1p-22) << function.name << " at " << hexadecimal(inputs[i]);
      }
    }
    EXPECT_GT(certain, inputs.size() * 9 / 10) << function.name;
  }
}

TEST(Exact, KeepsTheSideOfAValueThatADoubleCannotHold) {
  EXPECT_EQ(exact_at("cosf", 0x1p-149), 1 - 0x1p-53);
  EXPECT_EQ(exact_at("coshf", 0x1p-149), 1 + 0x1p-52);
  EXPECT_EQ(exact_at("exp2f", -150), 0x1p-150);
  EXPECT_EQ(exact_at("expf", -1e38), 0x1p-1074);
  EXPECT_EQ(F32::encode(exact_at("sinhf", -1e38)), F32::sign | F32::infinity);
}

TEST(Exact, HalfTurnsMatchMpfrsOwn) {
#if MPFR_VERSION < MPFR_VERSION_NUM(4, 2, 0)
  GTEST_SKIP() << "MPFR has sinpi from 4.2";
#else
  const std::vector<std::uint32_t> inputs = awkward_inputs();
  MPFR_DECL_INIT(value, 53);
  for (const auto& [name, theirs] : {std::pair("sinpif", &mpfr_sinpi), {"cospif", &mpfr_cospi}}) {
    const std::vector<Exact> ours = exact_values(function_named(name), inputs);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      mpfr_set_d(value, F32::decode(inputs[i]), MPFR_RNDN);
      const bool cut = theirs(value, value, MPFR_RNDZ) != 0;
      const std::uint64_t expected =
          gpu::bit_cast<std::uint64_t>(mpfr_get_d(value, MPFR_RNDZ)) | (cut ? 1 : 0);
      const bool both_nan = std::isnan(ours[i].value) && mpfr_nan_p(value);
      ASSERT_TRUE(both_nan || gpu::bit_cast<std::uint64_t>(ours[i].value) == expected)
          << name << " at " << hexadecimal(inputs[i]);
    }
  }
#endif
}

}  // namespace
}  // namespace assay::accuracy

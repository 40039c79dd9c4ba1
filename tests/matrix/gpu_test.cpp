#include "support/gpu_test.hpp"

#include "accuracy/matrix/finder.hpp"
#include "accuracy/matrix/gpu/card.hpp"

namespace assay::matrix {
namespace {

class MatrixUnit : public test::GpuTest {
 protected:
  void SetUp() override {
    GpuTest::SetUp();
    if (IsSkipped()) return;
    device_ = gpu::survey().devices.front();
    if (device_.architecture != "sm_90") GTEST_SKIP() << "the expected models are Hopper's";
  }

  DeviceInfo device_;
};

TEST_F(MatrixUnit, MatchesItsModelAndNoNeighbourOfIt) {
  for (const Element type : input_types) {
    for (const Unit& unit : units_of_card(device_, type)) {
      SCOPED_TRACE(unit.instruction + " " + to_string(type));
      const Model model =
          model_of_card(device_, type, unit.instruction).value_or(Model{type, unit.depth, 1, 1});
      const bool is_fp8 = format_of(type).width == 8;
      const bool is_wgmma = unit.instruction == "wgmma";
      EXPECT_EQ(model.block, is_fp8 && !is_wgmma ? 16 : unit.depth);
      EXPECT_EQ(model.fraction_bits, is_fp8 && is_wgmma ? 13 : 25);
      const Proof proof = unit.prove(model, 10'000'000, 1);
      EXPECT_GE(proof.inputs, 10'000'000U);
      EXPECT_EQ(proof.mismatches, 0U);

      Model finer = model;
      ++finer.fraction_bits;
      Model flushing = model;
      flushing.subnormal_inputs = SubnormalInputs::flushed;
      for (const Model& wrong : {finer, flushing}) {
        const Proof refuted = unit.prove(wrong, 1'000'000, 1);
        EXPECT_GT(refuted.mismatches, 0U);
        const Mismatch example = refuted.example.value_or(Mismatch{});
        EXPECT_TRUE(same_result(example.result, predict(model, example.dot)));
        EXPECT_FALSE(same_result(example.result, predict(wrong, example.dot)));
      }
    }
  }
}

TEST_F(MatrixUnit, HasNoModelForWhatTheCardLacks) {
  EXPECT_FALSE(model_of_card(device_, Element::f16, "mfma"));
  EXPECT_FALSE(model_of_card(device_, Element::i8, "mma"));
}

}  // namespace
}  // namespace assay::matrix

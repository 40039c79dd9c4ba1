#include "accuracy/providers/opencl/sweep.hpp"

#include "opencl/pocl.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier,misc-use-internal-linkage): this process loads PoCL too
extern "C" int __lsan_is_turned_off() { return 1; }

namespace assay::accuracy::opencl {
namespace {

const Device graphics_card{nullptr,
                           "Radeon 780M",
                           "AMD APP",
                           "1",
                           "",
                           true,
                           {{Element::f32, true, true}, {Element::f64, true, true}}};
const Device processor{nullptr, "cpu-2", "Portable Computing Language", "1", "", false, graphics_card.types};

TEST(OpenClDevice, IsChosenByNumberOrName) {
  const auto name_of = [](const char* provider) {
    return device_for(provider, {graphics_card, processor}).name;
  };
  EXPECT_EQ(name_of("opencl"), "Radeon 780M");
  EXPECT_EQ(name_of("opencl:1"), "cpu-2");
  EXPECT_EQ(name_of("opencl:PORTABLE"), "cpu-2");
  EXPECT_EQ(name_of("opencl:780m"), "Radeon 780M");
  EXPECT_THROW(name_of("opencl:2"), gpu::Unavailable);
}

TEST(OpenClPlan, IsExhaustiveOnAGpuWhateverJudgesIt) {
  const auto sine = reference_named("sin");
  const auto plan = [&](const Device& device, Element type, bool on_card) {
    return plan_on(device, *sine, {{}, {type}, {}}, on_card);
  };
  for (const bool on_card : {false, true}) {
    EXPECT_EQ(plan(graphics_card, Element::f32, on_card).inputs.count, std::uint64_t{1} << 32U);
    EXPECT_EQ(plan(graphics_card, Element::f64, on_card).coverage, Coverage::searched);
  }
  EXPECT_EQ(plan(processor, Element::f32, false).coverage, Coverage::sampled);
}

TEST(OpenClPlan, AllowsAFlushOnlyInTheTypeThatDeclaresIt) {
  Device device = processor;
  device.types.push_back({Element::f16, false, true});
  Settings to_half;
  to_half.result_type = "f16";
  const Rule rule =
      plan_on(device, *reference_named("cast"), {{}, Candidate::of_user(Element::f32, false), to_half}, false)
          .rule;
  EXPECT_TRUE(rule.flushes);
  EXPECT_TRUE(rule.keeps_subnormal_inputs);
  EXPECT_FALSE(rule.keeps_subnormal_results);
}

TEST(OpenClDriver, ThatCrashesIsReported) {
  EXPECT_EQ(ask_apart([] { return "fine"; }), "fine");
  EXPECT_THROW(ask_apart([]() -> std::string { std::_Exit(9); }), gpu::Unavailable);
}

// PoCL computes, under a declaration that the test chooses.
class OpenClDeclaration : public test::PoclTest {
 protected:
  static Record flushing_root(const Support& declared, const std::vector<std::string>& flags = {}) {
    Device device = list_devices().front();
    device.types = {declared};
    Settings settings;
    settings.range = "0:1e-37";
    settings.samples = 1000;
    const user::Code code{{}, "sqrt(x < FLT_MIN ? 0 : x)", "", flags};
    const auto root = reference_named("sqrt");
    Record record = subject_for("root", "opencl", *root, {}, settings);
    sweep_on(
        device, root, {program_for(code, Element::f32, Element::f32, false), {}, settings}, [](double) {},
        record);
    return record;
  }
};

TEST_F(OpenClDeclaration, DecidesWhetherAFlushIsWrong) {
  EXPECT_EQ(flushing_root({Element::f32, true, true}).status, Status::wrong);
  for (const Record& allowed : {flushing_root({Element::f32, false, true}),
                                flushing_root({Element::f32, true, true}, {"-cl-denorms-are-zero"})}) {
    EXPECT_EQ(allowed.status, Status::ok);
    EXPECT_TRUE(allowed.checked);
    EXPECT_GT(allowed.value("flushed_inputs"), 0);
  }
  const Record embedded = flushing_root({Element::f32, true, false});
  EXPECT_EQ(embedded.status, Status::ok);
  EXPECT_FALSE(embedded.checked);
}

}  // namespace
}  // namespace assay::accuracy::opencl

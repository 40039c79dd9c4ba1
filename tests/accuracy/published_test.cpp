// Every input of CUDA's library, against figures that were found by other means.
#include <map>

#include "accuracy/assessing.hpp"
#include "accuracy/providers/providers.hpp"
#include "support/gpu_test.hpp"

namespace assay::accuracy {
namespace {

// Published with LLVM's offload/unittests/Conformance, from an RTX 4000 SFF Ada.
const std::map<std::string, int> llvm_distances = {
    {"acosf", 1},  {"acoshf", 2}, {"asinf", 1},       {"asinhf", 2},      {"atanf", 1},  {"atanhf", 3},
    {"cbrtf", 1},  {"cosf", 2},   {"coshf", 2},       {"cospif", 1},      {"erff", 1},   {"expf", 2},
    {"exp10f", 2}, {"exp2f", 2},  {"expm1f", 1},      {"logf", 1},        {"log10f", 2}, {"log1pf", 1},
    {"log2f", 1},  {"sinf", 1},   {"sincosf.sin", 1}, {"sincosf.cos", 2}, {"sinhf", 3},  {"sinpif", 1},
    {"tanf", 3},   {"tanhf", 2}};

struct Counted {
  const char* name;
  double misrounded;
  double max_error;
  const char* at;
};

// From a separate program, on an H200 with CUDA 13.0.
constexpr Counted cuda_13_counts[] = {
    {"acosf", 4508287, 1.3353, "0x1.1f9022p-1"},           {"asinf", 24491042, 1.3575, "-0x1.8a34b2p-1"},
    {"atanf", 29868614, 1.2099, "-0x1.037a78p+0"},         {"cbrtf", 517699732, 0.9901, "-0x1.f2c564p-4"},
    {"cosf", 429339510, 1.5109, "-0x1.173412p+16"},        {"erff", 370931198, 1.0372, "-0x1.06a73cp+0"},
    {"expf", 159912805, 1.9310, "-0x1.bcc73p+3"},          {"logf", 72516687, 0.8642, "0x1.476956p-1"},
    {"log1pf", 42499890, 0.8863, "-0x1.7a4af2p-2"},        {"sinhf", 38397002, 2.9385, "-0x1.6dfdap+0"},
    {"sinpif", 715480486, 0.9668, "-0x1.45e328p-17"},      {"tanf", 836917130, 3.0955, "-0x1.f93ac6p+124"},
    {"sincosf.sin", 426015576, 1.4994, "-0x1.8f5c76p+21"},
};

struct WorstDouble {
  const char* name;
  double error;
  const char* at;
};

// The inputs are from Gladman, Innocente, Mather and Zimmermann, "Accuracy of Mathematical Functions in
// Single, Double, Double Extended, and Quadruple Precision". The errors are from a separate program, with
// CUDA 13.0.
constexpr WorstDouble published_doubles[] = {
    {"acos", 1.5231, "0x1.266637a3d2bbcp-1"},     {"asinh", 2.2831, "-0x1.8190e51c77d16p-1"},
    {"cos", 1.5120, "0x1.25133ca3904dfp+20"},     {"cosh", 1.3978, "0x1.e7ffe229fe99ep+1"},
    {"erf", 1.4921, "0x1.340ff534d52bfp-2"},      {"exp", 0.9277, "-0x1.625f1b359729ep+9"},
    {"exp10", 1.1038, "-0x1.a7d980016dc5ap+0"},   {"log", 0.5634, "0x1.69e7aa6da2df5p-1"},
    {"log1p", 1.5000, "-0x1.ffffffbaefe27p-2"},   {"rsqrt", 0.5091, "0x1.f81ab000eb7d9p+479"},
    {"sinpi", 1.5102, "-0x1.4778e04770c45p-4"},   {"tan", 2.0813, "0x1.da7a85a88bbecp+11"},
    {"tgamma", 10.0537, "-0x1.2baa17692a3f2p+7"},
};

class CudaMath : public test::GpuTest {
 protected:
  void SetUp() override {
    GpuTest::SetUp();
    if (IsSkipped()) return;
    if (!provider_.open) GTEST_SKIP() << "this is no CUDA build";
    device_ = gpu::open_device(0);
  }

  Record swept(const std::string& name, const Settings& settings = {}, const char* provider = "cuda-math") {
    return run_sweep(subject_for(test::function_named(name), provider_named(provider), settings),
                     settings.params(), device_.get(), [](double) {});
  }

  const Provider& provider_ = provider_named("cuda-math");
  std::unique_ptr<gpu::Device> device_;
};

TEST_F(CudaMath, DistancesAreThoseOfLlvmsConformanceSuite) {
  for (const auto* function : usual_functions()) {
    const Record record = swept(function->name());
    EXPECT_EQ(record.status, Status::ok) << record.name << ": " << record.message;
    EXPECT_EQ(record.value("inputs"), 0x1p32) << record.name;
    EXPECT_EQ(record.value("max_distance"), llvm_distances.at(record.name)) << record.name;
  }
}

TEST_F(CudaMath, CountsAndErrorsAreThoseOfAnIndependentSweep) {
  if (provider_.version() != "CUDA 13.0") GTEST_SKIP() << "the figures are for CUDA 13.0";
  for (const auto& expected : cuda_13_counts) {
    const Record record = swept(expected.name);
    EXPECT_EQ(record.value("misrounded"), expected.misrounded) << expected.name;
    EXPECT_NEAR(record.value("max_error").value_or(0), expected.max_error, 0.00005) << expected.name;
    EXPECT_EQ(test::example_of(record, "max_error").input[0], expected.at) << expected.name;
  }
}

TEST_F(CudaMath, ErrorsAtThePublishedDoublesMatch) {
  if (provider_.version() != "CUDA 13.0") GTEST_SKIP() << "the figures are for CUDA 13.0";
  for (const auto& expected : published_doubles) {
    Settings settings;
    settings.at = expected.at;
    EXPECT_NEAR(swept(expected.name, settings).value("max_error").value_or(0), expected.error, 0.001)
        << expected.name;
  }
}

TEST_F(CudaMath, HalvesAreCorrectlyRounded) {
  for (const std::string stem : {"exp", "exp2", "exp10", "log", "log2", "log10", "sin", "cos", "sqrt"}) {
    for (const char* suffix : {"f16", "bf16"}) {
      const Record record = swept(stem + suffix);
      EXPECT_EQ(record.value("inputs"), 65536) << record.name;
      EXPECT_EQ(record.value("misrounded"), 0) << record.name;
    }
  }
}

TEST_F(CudaMath, CastsAndDirectedIntrinsicsRoundAsTheirNamesSay) {
  Settings settings;
  settings.effort = 0.002;
  for (const auto* function : intrinsics({Element::f32, Element::f64})) {
    if (function->form != Form::correctly_rounded) continue;
    const Record record = swept(function->name(), settings, "cuda-fast");
    if (record.status == Status::skipped && provider_.version() < "CUDA 12.8") continue;
    EXPECT_TRUE(record.status == Status::ok && record.checked) << record.name << ": " << record.message;
    EXPECT_EQ(record.value("misrounded"), 0) << record.name;
    EXPECT_EQ(record.value("undecided"), 0) << record.name;
  }
  settings.rounding = "down";
  EXPECT_EQ(swept("__fsqrt_ru", settings, "cuda-fast").status, Status::wrong);
}

// Judges every input of a search by the reference itself.
class Uninterpolated final : public Subject {
 public:
  explicit Uninterpolated(Subject& whole) : whole_(whole) {}
  std::uint64_t piece_size() const override { return whole_.piece_size(); }
  std::vector<Probe> probe(const Inputs& inputs) override { return whole_.probe(inputs); }
  PieceFindings judge_piece(const Piece& piece) override {
    Piece plain = piece;
    plain.may_interpolate = false;
    return whole_.judge_piece(plain);
  }

 private:
  Subject& whole_;
};

TEST_F(CudaMath, InterpolationChangesNothingThatASearchFinds) {
  Settings settings;
  settings.effort = 0.01;
  settings.failures = 5;
  for (const char* bounds : {"opencl", "0.6"}) {
    settings.bounds = bounds;
    for (const char* name : {"exp", "log", "sin", "erfc", "tgamma", "j0", "sqrt"}) {
      const auto subject = provider_.open(test::function_named(name), device_.get());
      Uninterpolated plain(*subject);
      EXPECT_EQ(test::without_times(test::assessed(*subject, name, settings)),
                test::without_times(test::assessed(plain, name, settings)));
    }
  }
}

TEST_F(CudaMath, FastMathFlushesAndTheJudgeDoesNot) {
  const Record fast = swept("expf", {}, "cuda-fast");
  EXPECT_EQ(fast.status, Status::ok) << fast.message;
  EXPECT_GT(fast.value("flushed"), 1e6);
  EXPECT_GT(fast.value("max_distance"), 20);
  EXPECT_GT(swept("logf", {}, "cuda-fast").value("flushed_inputs"), 1e7);
  EXPECT_EQ(swept("expf").value("flushed"), 0);
}

}  // namespace
}  // namespace assay::accuracy

// The provider on PoCL, through the command line. Each kernel takes PoCL about a second to compile.
#include "cli/running.hpp"
#include "opencl/pocl.hpp"

namespace assay::test {
namespace {

using testing::ContainsRegex;

class OpenCl : public PoclTest {
 protected:
  static Ran math(Words arguments) {
    arguments.insert(arguments.begin(), {"math", "--json-file", "out.json"});
    return {"assay_fake", arguments};
  }
  static Ran on_pocl(Words arguments) {
    arguments.insert(arguments.end(), {"--provider", "opencl"});
    return math(arguments);
  }
};

TEST_F(OpenCl, SweepsEveryInputOfARange) {
  const Ran ran = on_pocl({"sqrt", "--range", "1:1.01", "--bounds", "cr"});
  ASSERT_EQ(ran.exit_code, 0) << ran.out << ran.err;
  EXPECT_EQ(ran.record(0).at("coverage"), "exhaustive");
  EXPECT_EQ(ran.metric(0, "inputs"), 83887);
  EXPECT_THAT(ran.record(0).at("provider_version").get<std::string>(), HasSubstr("Portable"));
  const Ran host = math({"sqrt", "--range", "1:1.01", "--provider", "host-libm"});
  EXPECT_EQ(ran.record(0).at("digest"), host.record(0).at("digest"));
}

TEST_F(OpenCl, TakesDoublesPairsAndBothResultsOfSincos) {
  const Ran ran = on_pocl({"x/y", "sincos", "--type", "f64", "--range", "0.5:2", "--samples", "2000"});
  EXPECT_EQ(ran.exit_code, 0) << ran.out << ran.err;
  EXPECT_EQ(ran.all("status"), Words(3, "ok"));
}

TEST_F(OpenCl, FailsAWrongExpressionAndPassesARightOne) {
  const Ran ran = on_pocl({"--expr", "x * x * x", "--expr", "x == 1.25f ? 0 : x * x * x", "--against",
                           "x*x*x", "--bounds", "2", "--range", "1.24:1.26"});
  EXPECT_EQ(ran.exit_code, 1) << ran.err;
  EXPECT_EQ(ran.all("status"), (Words{"ok", "wrong"}));
  EXPECT_EQ(ran.metric(1, "over_bound"), 1);
}

TEST_F(OpenCl, DoesNotCreditAFunctionWithTheResultsOfTheOneBefore) {
  const Ran ran = on_pocl(
      {"--expr", "2 * x", "--expr", "float r; return r", "--against", "2*x", "--bounds", "cr", "--at", "3"});
  EXPECT_EQ(ran.all("status"), (Words{"ok", "wrong"}));
}

TEST_F(OpenCl, TakesResultsOfAnotherType) {
  const Ran ran =
      on_pocl({"--expr", "convert_float_rtz(x)", "--expr", "x", "--type", "f64", "--result-type", "f32",
               "--against", "cast", "--rounding", "zero", "--range", "1:2", "--samples", "1000"});
  EXPECT_EQ(ran.all("status"), (Words{"ok", "wrong"})) << ran.err;
}

TEST_F(OpenCl, TakesASourceWithAHeaderAndFlags) {
  const Sandbox sandbox;
  sandbox.write("twice.h", "#define TWICE(x) (FACTOR * (x))\n");
  sandbox.write("twice.cl", "#include \"twice.h\"\nfloat twice(float x) { return TWICE(x); }\n");
  const Ran ran = on_pocl({"--source", sandbox.path("twice.cl"), "--entry", "twice", "--flags", "-DFACTOR=2",
                           "--against", "2*x", "--bounds", "cr", "--samples", "1000"});
  EXPECT_EQ(ran.exit_code, 0) << ran.out << ran.err;
}

TEST_F(OpenCl, ShowsTheCompilersMessagesBeforeItRuns) {
  const Ran ran = on_pocl({"--expr", "x + nonesuch", "--against", "exp"});
  EXPECT_EQ(ran.exit_code, 2);
  EXPECT_THAT(ran.err, ContainsRegex("--expr:1:5.*nonesuch"));
  EXPECT_THAT(ran.err, HasSubstr("does not compile as OpenCL C"));
  EXPECT_TRUE(ran.file.is_null());
}

TEST_F(OpenCl, LeavesANativeFunctionUncheckedUntilItIsGivenABound) {
  const Ran free = math({"native_sqrt", "--samples", "1000"});
  EXPECT_EQ(free.exit_code, 0) << free.out << free.err;
  EXPECT_THAT(free.out, HasSubstr("1 unchecked"));
  EXPECT_EQ(math({"native_sqrt", "--samples", "1000", "--range", "1:2", "--bounds", "0.01"}).exit_code, 1);
}

TEST_F(OpenCl, CannotPassWhatTheDeviceLacks) {
  const Ran ran = on_pocl({"erfinv", "exp", "--type", "bf16"});
  EXPECT_EQ(ran.exit_code, 3);
  EXPECT_THAT(ran.out, HasSubstr("not in OpenCL C"));
  EXPECT_THAT(ran.out, HasSubstr("OpenCL C has no bf16"));
}

TEST_F(OpenCl, ListsItsDevicesAndRefusesAnother) {
  EXPECT_THAT(Ran("assay_fake", {"devices"}).out, ContainsRegex("opencl:0 .*Portable.*f32"));
  expect_refusal(math({"exp", "--provider", "opencl:7"}), 3, "OpenCL has no device '7'");
  expect_refusal(math({"exp", "--provider", "opencl:"}), 2, "number");
  expect_refusal(on_pocl({"exp", "--device", "0"}), 2, "opencl:N");
}

TEST_F(OpenCl, SaysSoWhereThereIsNoDriver) {
  const Sandbox empty;
  expect_refusal(Ran("assay_fake", {"math", "exp", "--provider", "opencl"},
                     {"OCL_ICD_VENDORS=" + empty.path().string()}),
                 3, "OpenCL finds no device");
}

}  // namespace
}  // namespace assay::test

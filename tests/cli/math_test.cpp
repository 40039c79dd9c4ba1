#include "cli/running.hpp"

namespace assay::test {
namespace {

Ran math_by_default(Words arguments, const Words& environment = {}) {
  arguments.insert(arguments.begin(), {"math", "--json-file", "out.json"});
  return {"assay_fake", arguments, environment};
}

// On the fake GPU's library alone, unless another is named.
Ran math(Words arguments, const Words& environment = {}) {
  if (std::count(arguments.begin(), arguments.end(), "--provider") == 0)
    arguments.insert(arguments.begin(), {"--provider", "cuda-math"});
  return math_by_default(arguments, environment);
}

TEST(Math, SweepsEveryRowOnTheGpuByDefault) {
  const Ran ran = math_by_default({});
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  Words statuses(26, "ok");
  statuses.resize(52, "skipped");
  EXPECT_EQ(ran.all("status"), statuses);
  EXPECT_EQ(ran.record(25)["coverage"], "exhaustive");
  EXPECT_THAT(ran.out, HasSubstr("llvm-libm: skipped: "));
  EXPECT_EQ(ran.record(0)["params"], nlohmann::json({{"provider", "cuda-math"}, {"type", "f32"}}));
  EXPECT_EQ(ran.record(0)["provider_version"], "Fake 1.0");
  EXPECT_THAT(ran.out, HasSubstr("all 4,294,967,296 inputs"));
}

TEST(Math, OneWrongInputFailsTheRun) {
  for (const std::string result : {"2.7183", "nan", "inf"}) {
    const Ran ran = math({"logf", "expf"}, {"ASSAY_FAKE_EXPF_OF_ONE=" + result});
    EXPECT_EQ(ran.exit_code, 1) << result;
    EXPECT_EQ(ran.all("status"), (Words{"ok", "wrong"}));
    EXPECT_EQ(ran.metric(1, "misrounded"), 1);
    EXPECT_THAT(ran.out, HasSubstr("f(0x1p+0) is"));
  }
}

TEST(Math, SweepsYourCastToEachSmallType) {
  for (const std::string type : {"e4m3", "e5m2", "e2m1", "e8m0"}) {
    const Ran ran = math({"--provider", "host-libm", "--expr", "x", "--expr", "x * 1.001f", "--against",
                          "cast", "--result-type", type, "--samples", "1000"});
    EXPECT_EQ(ran.all("status"), (Words{"ok", "wrong"})) << type << ran.err;
    EXPECT_EQ(ran.record(0)["params"]["result_type"], type);
  }
}

TEST(Math, GivesYourFunctionEveryNumberOfASmallType) {
  const Ran ran = math({"--provider", "host-libm", "--expr", "x", "--against", "cast", "--type",
                        "e4m3,e5m2,e2m1,e8m0", "--result-type", "f32"});
  EXPECT_EQ(ran.all("status"), Words(4, "ok")) << ran.err;
  EXPECT_EQ(ran.metric(2, "inputs"), 16);
}

TEST(Math, RefusesAResultTypeForALibrary) {
  const Ran ran = math({"expf", "--result-type", "f16"});
  EXPECT_EQ(ran.exit_code, 2);
  EXPECT_THAT(ran.err, HasSubstr("--result-type is for your own"));
}

TEST(Math, HoldsToAnAbsoluteBoundAndShowsTheInputInDecimal) {
  const auto within = [](const char* bound) {
    return math({"expf", "--range=0.5:2", "--samples", "100", "--absolute", bound},
                {"ASSAY_FAKE_EXPF_OF_ONE=2.7183"});
  };
  EXPECT_EQ(within("1e-4").exit_code, 0);
  const Ran ran = within("1e-5");
  EXPECT_EQ(ran.exit_code, 1);
  EXPECT_THAT(ran.out, AllOf(HasSubstr("abs 1e-05"), HasSubstr("(x = 1)"), HasSubstr("in decimal")));
}

TEST(Math, ShowsAColumnForEachProviderAndMarksSamples) {
  const Ran ran = math({"cbrt,EXP", "expf", "--provider", "cuda-math,host-libm", "--samples", "1e3",
                        "--range", "-3:-1", "--bounds", "2.5"});
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_EQ(ran.all("name"), (Words{"cbrtf", "expf", "cbrtf", "expf"}));
  EXPECT_NEAR(ran.metric(3, "inputs"), 1000 + 256, 100);  // the edges, most of them beside -1
  EXPECT_EQ(ran.record(3)["params"]["range"], "-3:-1");
  EXPECT_FALSE(ran.record(3).contains("device"));
  EXPECT_THAT(ran.out, HasSubstr("function  tolerance  cuda-math  host-libm\n"));
  EXPECT_THAT(ran.out, ::testing::ContainsRegex("cbrtf +2.5 +>= 0 +>= [01]\n"));
}

TEST(Math, TheHostSamplesUnlessToldOtherwise) {
  const Words half_a_binade = {"logf", "--provider", "host-libm", "--range=1:1.5"};
  EXPECT_EQ(math(half_a_binade).all("coverage"), Words{"sampled"});
  Words whole = half_a_binade;
  whole.emplace_back("--exhaustive");
  EXPECT_EQ(math(whole).metric(0, "inputs"), (1 << 22) + 1);
}

TEST(Math, ASampleRepeatsWithItsSeed) {
  const auto digest = [](const char* seed) {
    return math({"sinf", "--samples", "500", "--seed", seed}).all("digest").at(0);
  };
  EXPECT_EQ(digest("1"), digest("1"));
  EXPECT_NE(digest("1"), digest("2"));
}

TEST(Math, AProviderThatCannotRunLeavesAnEmptyColumn) {
  const Ran ran = math({"expf", "--provider", "hip-math,cuda-math"});
  EXPECT_EQ(ran.exit_code, 3);
  EXPECT_EQ(ran.all("status"), (Words{"skipped", "ok"}));
  EXPECT_THAT(ran.out, HasSubstr("hip-math: skipped expf: it needs a hip build"));
  expect_refusal(math({"--provider", "hip-math"}), 3, "hip-math cannot run");
}

TEST(Math, AFunctionThatWasNamedAndIsMissingExits3) {
  const Words without_logf = {"ASSAY_FAKE_LACKS=logf"};
  EXPECT_EQ(math({}, without_logf).exit_code, 0);
  const Ran ran = math({"expf", "logf"}, without_logf);
  EXPECT_EQ(ran.exit_code, 3);
  EXPECT_EQ(ran.all("status"), (Words{"ok", "skipped"}));
  EXPECT_EQ(math_by_default({"expf"}).exit_code, 0);
  EXPECT_EQ(math({"exp", "--type", "f16,f32", "--provider", "host-libm", "--samples", "99"}).exit_code, 0);
}

TEST(Math, EachTypeGetsItsOwnCoverage) {
  const Ran ran = math({"Hypot", "--type", "ALL"});
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_EQ(ran.all("name"), (Words{"hypotf", "hypotf16", "hypotbf16", "hypot"}));
  EXPECT_EQ(ran.all("coverage"), (Words{"searched", "exhaustive", "exhaustive", "searched"}));
  EXPECT_THAT(ran.out, ::testing::ContainsRegex("hypotbf16 +none +unchecked: 0 "));
}

TEST(Math, WithNoBoundARecordIsUnchecked) {
  const Words zero = {"--provider", "host-libm",   "--expr",    "0.f*x", "--against",
                      "gelu",       "--range=1:2", "--samples", "9"};
  const Ran unbounded = math(zero);
  EXPECT_EQ(unbounded.exit_code, 0);
  EXPECT_EQ(unbounded.record(0)["checked"], false);
  EXPECT_EQ(unbounded.record(0)["warning_codes"], nlohmann::json({"no_bound"}));
  EXPECT_THAT(unbounded.out, ::testing::EndsWith("\n1 unchecked\n"));
  EXPECT_THAT(unbounded.err, HasSubstr("there is no bound"));

  const Ran bounded = math({"erfcxf", "--samples", "9", "--bounds", "1"});
  EXPECT_THAT(bounded.out, ::testing::EndsWith("\n1 ok\n"));
  EXPECT_EQ(bounded.record(0)["warnings"].size(), 0U);
  EXPECT_EQ(math({"erfcxf", "--samples", "9"}).record(0)["checked"], false);
}

TEST(Math, ABoundThatJudgedNoInputExits5) {
  const auto code_of = [](Words arguments) {
    arguments.insert(arguments.end(), {"--samples", "99"});
    const Ran ran = math_by_default(arguments);
    EXPECT_EQ(ran.record(0).value("undecided", false), ran.exit_code == 5);
    EXPECT_EQ(ran.record(0)["checked"], ran.exit_code == 0);
    return ran.exit_code;
  };
  EXPECT_EQ(code_of({"__sinf", "--range=4:9"}), 5);
  EXPECT_EQ(code_of({"__sinf", "--range=3:9"}), 0);
  EXPECT_EQ(code_of({"__sinf"}), 0);
  EXPECT_EQ(code_of({"__fdividef", "--range=1:2", "--range-y=-3e38:-1e38"}), 5);
  EXPECT_EQ(code_of({"__fdividef", "--range=1:2", "--range-y=-3e38:0"}), 0);
  EXPECT_EQ(code_of({"lgammaf", "--bounds", "cuda", "--range=-9:-3"}), 5);
  EXPECT_EQ(code_of({"lgammaf", "--bounds", "cuda", "--range=-9:-2"}), 0);
  EXPECT_EQ(code_of({"lgammaf", "--bounds", "cuda"}), 0);
  const auto against = [](const char* formula) {
    return Words{"--provider", "host-libm", "--expr", "0.f*x",      "--against",
                 formula,      "--bounds",  "1",      "--range=3:4"};
  };
  EXPECT_EQ(code_of(against("sin(x) - sin(x)")), 5);
  EXPECT_EQ(code_of(against("x - x")), 0);
}

TEST(Math, StrictWithNoGpuExits3) {
  const Words no_driver = {"ASSAY_FAKE_MACHINE=no_driver"};
  EXPECT_EQ(math_by_default({"expf", "--at", "1"}, no_driver).exit_code, 0);
  EXPECT_EQ(math_by_default({"expf", "--at", "1", "--strict"}, no_driver).exit_code, 3);
  EXPECT_EQ(math_by_default({"--expr", "x", "--against", "x", "--at", "1", "--strict"}, no_driver).exit_code,
            3);
  EXPECT_EQ(math_by_default({"expf", "--at", "1", "--strict"}).exit_code, 0);
  EXPECT_EQ(math({"expf", "--at", "1", "--strict", "--provider", "host-libm"}, no_driver).exit_code, 0);
  EXPECT_EQ(Ran("assay_fake", {"--strict"}, no_driver).exit_code, 3);
}

TEST(Math, MetricsHaveTheirRoles) {
  const nlohmann::json metrics =
      math({"--provider", "host-libm", "--expr", "x", "--against", "x", "--samples", "9"})
          .record(0)["metrics"];
  const auto meaning = [&](const char* name) {
    return metrics[name].value("role", "") + " " + metrics[name].value("better", "");
  };
  for (const char* name : {"max_error", "max_distance", "wrong_nan"})
    EXPECT_EQ(meaning(name), "result lower");
  EXPECT_EQ(meaning("undecided"), "statistic ");
  EXPECT_EQ(meaning("throughput"), "rate higher");
}

TEST(Math, AnIntrinsicBringsItsProviderAndItsBound) {
  const Ran ran = math_by_default({"__expf"});
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_EQ(ran.all("name"), Words{"__expf"});
  EXPECT_EQ(ran.record(0)["params"]["provider"], "cuda-fast");
  EXPECT_THAT(ran.out, HasSubstr("[1] 2 + floor(1.173|x|)"));
  EXPECT_THAT(math({"all", "--provider", "cuda-fast", "--samples", "9"}).all("name"),
              ::testing::Contains("__fdividef"));
  EXPECT_THAT(math({"all", "--samples", "9"}).all("name"), ::testing::Not(::testing::Contains("__fdividef")));
}

TEST(Math, AllLeavesOutWhatTheSettingsDoNotSuit) {
  const Ran ran = math({"all", "--range=0.1:0.9", "--samples", "9"});
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_THAT(ran.err, HasSubstr("leaving out powf.integer_y: no whole number"));
  expect_refusal(math({"all", "powf.integer_y", "--range=0.1:0.9"}), 2, "no whole number");
}

TEST(Math, SaysWhichSecondArgumentsItTried) {
  EXPECT_THAT(math({"powf", "--range=1:2", "--range-y=3:4", "--samples", "9"}).out,
              HasSubstr("in 1:2 with y in 3:4"));
}

TEST(Math, TakesNoFiniteNumberForInfinity) {
  expect_refusal(math({"exp", "--type", "f64", "--at", "1e999"}), 2, "beyond the largest double");
  EXPECT_EQ(math({"exp", "--type", "f64", "--at", "INF"}).exit_code, 0);
}

TEST(Math, ShowsOneInputAndListsFailures) {
  const Ran one = math({"pow", "--type", "f64", "--at", "2.5,-3"});
  EXPECT_THAT(one.out, ::testing::ContainsRegex(
                           "0x1.4p\\+1, -0x1.8p\\+1 +2.5, -3 +0x1.0624dd2f1a9fcp-4 .* 0.064 +0.0960"));
  const Ran listed = math({"expf", "--failures", "5"}, {"ASSAY_FAKE_EXPF_OF_ONE=3"});
  EXPECT_EQ(listed.record(0)["failures"].size(), 1U);
  EXPECT_THAT(listed.out, ::testing::ContainsRegex("cuda-math +0x1p\\+0 +1 +0x1.8p\\+1 .* 2.71828182845905"));
}

TEST(Math, BadUsageIsFoundBeforeAnyWork) {
  const auto refused = [](const Words& arguments, const std::string& cause) {
    expect_refusal(math(arguments, {"ASSAY_FAKE_MACHINE=no_driver"}), 2, cause);
  };
  refused({"expf", "exo"}, "unknown function 'exo'; did you mean expf");
  refused({"quux"}, "--list");
  refused({"gelu"}, "--against gelu");
  refused({"pow", "--at", "2"}, "--at needs X,Y");
  refused({"--at", "2", "--range=1:3"}, "exclude each other");
  refused({"--range-y=1:3"}, "needs a function of two arguments");
  refused({"--type", "f16", "--range=1e5:1e6"}, "no f16 number lies in it");
  refused({"--type", "f64", "--exhaustive"}, "2^64 inputs");
  refused({"--effort", "0"}, "--effort");
  refused({"--shard", "3/3"}, "counted from 0");
  refused({"--shard", "auto"}, "needs a launcher");
  refused({"--provider", "cuda"}, "did you mean cuda-math or cuda-fast?");
  refused({"--range=2:1"}, "reversed");
  refused({"--range=", "expf"}, "--range: '' is not of the form LO:HI");
  refused({"--range", "--list"}, "--range needs a value");
  refused({"--range=1:2", "--range", "3:4"}, "--range is given twice");
  refused({"--range"}, "--range needs a value");
  refused({"--range=1.00000001:1.00000002"}, "empty");
  refused({"--range=1:two"}, "'two' is not a number");
  refused({"--samples", "1.5"}, "not a whole number");
  refused({"--samples", "10", "--exhaustive"}, "exclude each other");
  refused({"--bounds", "tight"}, "'tight' is not opencl, cuda, cr or a number");
  refused({"--provider", "host-libm", "--device", "7"}, "--device has no effect");
  refused({"--type", "f128"}, "'f128' is not one of");
}

TEST(Math, AnUnwritablePathIsFoundBeforeAnyWork) {
  expect_refusal({"assay_fake", {"math", "--json-file", "no/such/folder.json"}}, 4,
                 "No such file or directory");
  expect_refusal({"assay_fake", {"--json-file", "."}}, 4, "Is a directory");
}

}  // namespace
}  // namespace assay::test

// What each command does on each kind of machine.
#include "cli/running.hpp"

namespace assay::test {
namespace {

Ran on(const std::string& machine, const Words& arguments) {
  return {"assay_fake", arguments, {"ASSAY_FAKE_MACHINE=" + machine}};
}

TEST(BareAssay, RunsTheSuiteAndTheAccuracyTable) {
  const Ran ran = on("one", {});
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  Words statuses(3 + 26, "ok");
  statuses.resize(3 + 26 + 26, "skipped");  // llvm-libm's
  EXPECT_EQ(ran.all("status"), statuses);
  EXPECT_EQ(ran.file["format"], "assay");
  EXPECT_EQ(ran.file["format_version"], 1);
  EXPECT_THAT(ran.err, HasSubstr("assay-results.json"));
}

TEST(BareAssay, WithNoDriverSaysSoAndChecksTheHost) {
  const Ran ran = on("no_driver", {});
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_THAT(ran.err, HasSubstr("no driver"));
  EXPECT_EQ(ran.all("kind"), Words(26, "accuracy"));
  EXPECT_EQ(ran.record(0)["params"]["provider"], "host-libm");
  EXPECT_EQ(ran.record(0)["coverage"], "sampled");
}

TEST(NoGpu, ADeadCardDoesNotPass) {
  for (const auto& [machine, reason] :
       {std::pair("old_driver", "driver too old"), {"no_device", "no device"}}) {
    const Ran ran = on(machine, {"math", "expf", "--samples", "100", "--json-file", "out.json"});
    EXPECT_EQ(ran.exit_code, 3);
    EXPECT_THAT(ran.err, HasSubstr(reason));
    EXPECT_EQ(ran.all("status"), Words{"ok"});
  }
}

TEST(NoGpu, AskingForGpuWorkByNameExits3) {
  for (const Words& arguments :
       {Words{"bench", "--json-file", "out.json"}, {"math", "--provider", "cuda-math"}, {"--device", "0"}}) {
    expect_refusal(on("no_driver", arguments), 3, "no driver");
  }
  expect_refusal(on("two", {"bench", "--device", "2"}), 3, "there is no device 2");
  EXPECT_EQ(on("no_driver", {"devices"}).exit_code, 3);
}

TEST(NoGpu, AFailedStartKeepsAnOlderFile) {
  const Sandbox sandbox;
  sandbox.write("out.json", "older");
  sandbox.run({sibling_program("assay_fake"), "bench", "--json-file", "out.json"},
              {"ASSAY_FAKE_MACHINE=no_device"});
  EXPECT_EQ(sandbox.read("out.json"), "older");
}

TEST(TwoGpus, OneOrAllCanBeChosen) {
  const Ran second = on("two", {"bench", "--only", "first", "--device", "1", "--json-file", "out.json"});
  EXPECT_EQ(second.record(0)["device"], 1);
  EXPECT_EQ(second.file["context"]["devices"][0]["index"], 1);
  const Ran both = on("two", {"math", "expf", "--device", "all", "--json-file", "out.json"});
  EXPECT_EQ(both.record(0)["device"], 0);
  EXPECT_EQ(both.record(1)["device"], 1);
  EXPECT_THAT(both.out, HasSubstr("cuda-math #0  cuda-math #1"));
}

TEST(Devices, SaysWhatWorksAndWhyNot) {
  const Ran whole = on("two", {"devices"});
  EXPECT_EQ(whole.exit_code, 0);
  for (const char* fact : {"Device 1: ", "trace, events", "temperature", "cuda-math (Fake 1.0)", "host-libm"})
    EXPECT_THAT(whole.out, HasSubstr(fact));
  const Ran bare = on("one,no_trace,no_sensors", {"devices"});
  EXPECT_THAT(bare.out, HasSubstr("events (no trace: "));
  EXPECT_THAT(bare.out, ::testing::ContainsRegex("sensors +none"));
}

TEST(TheRealProgram, HelpsAndListsOnAnyMachine) {
  for (const Words& arguments : {Words{"--help"},
                                 {"help"},
                                 {"--version"},
                                 {"bench", "-h"},
                                 {"devices", "--help"},
                                 {"math", "--list"}}) {
    const Ran ran("assay", arguments);
    EXPECT_EQ(ran.exit_code, 0) << arguments[0];
    EXPECT_NE(ran.out, "");
    EXPECT_TRUE(ran.file.is_null());
  }
  expect_refusal({"assay", {"benhc"}}, 2, "did you mean bench?");
}

}  // namespace
}  // namespace assay::test

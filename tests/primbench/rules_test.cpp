// The rules of a program, the order of its calls, and what is left when it ends early.
#include "primbench/program_test.hpp"

namespace assay::test {
namespace {

using ::testing::EndsWith;
using ::testing::StartsWith;

class PrimbenchRules : public ScenarioTest {
 protected:
  static Words steps(Words words) {
    words.insert(words.begin(), {"steps", "--csv-out", "results.csv", "--steps"});
    return words;
  }

  void expect_only_the_first_row() {
    EXPECT_THAT(names(), ElementsAre("type: a"));
    EXPECT_EQ(results()["summary"]["complete"], false);
    EXPECT_THAT(sandbox.read("results.csv"),
                ::testing::AllOf(HasSubstr("type: a"), Not(HasSubstr("type: b"))));
  }
};

TEST_F(PrimbenchRules, ItemsComeOnceAndFirst) {
  expect_failure(steps({"items", "items"}), "state.set_items may be called only once (in copy 'type: b')");
  expect_failure(steps({"reads"}), "state.set_items must be called before state.add_reads");
  expect_failure(steps({"writes"}), "state.set_items must be called before state.add_writes");
  expect_failure(steps({"run"}), "state.set_items must be called before state.run");
  expect_only_the_first_row();
}

TEST_F(PrimbenchRules, ReadsComeBeforeWrites) {
  expect_failure(steps({"items", "writes", "reads"}),
                 "state.add_reads must be called before state.add_writes");
}

TEST_F(PrimbenchRules, RunComesOnceAndLast) {
  expect_failure(steps({"items", "run", "test"}), "state.test must be called before state.run");
  expect_failure(steps({"items", "run", "run"}), "state.run may be called only once");
  EXPECT_THAT(names(), ElementsAre("type: a", "type: b"));
  expect_failure(steps({"items", "run-empty"}), "state.run was given an empty function");
}

TEST_F(PrimbenchRules, BytesAddedAfterTheRunGetAWarning) {
  expect_success(steps({"items", "run", "writes"}));
  EXPECT_THAT(last.err, HasSubstr("warning: state.add_writes after state.run is not counted"));
  EXPECT_EQ(row(1)["bytes_per_second"], 0);
}

TEST_F(PrimbenchRules, ATestAndAResetMayComeBeforeTheItems) {
  expect_success(steps({"reset", "test", "items", "run"}));
  EXPECT_EQ(row(0)["checked"], false);
  EXPECT_EQ(row(1)["checked"], true);
}

TEST_F(PrimbenchRules, ABenchmarkThatDoesNotRunGetsNoRow) {
  for (const Words& skip :
       {Words{"items", "test"}, Words{"handled-error"}, Words{"items", "run-and-catch"}}) {
    expect_success(steps(skip));
    EXPECT_THAT(names(), ElementsAre("type: a", "type: c"));
    EXPECT_EQ(row(1)["index"], 2);
    EXPECT_THAT(last.out, Not(HasSubstr("tested")));
  }
}

TEST_F(PrimbenchRules, EveryMetaHasTheSameAlgo) {
  expect_failure({"metas", "--metas", "copy:n=1", "scan:n=2"},
                 "same 'algo', but there are copy 'n: 1' and scan 'n: 2'");
  expect_failure({"metas", "--metas", ":n=1"}, "the meta() of 'n: 1' has no string 'algo'");
  EXPECT_FALSE(exists("results.json"));
}

TEST_F(PrimbenchRules, NamesAreUnique) {
  expect_failure({"metas", "--metas", "copy:n=1", "copy:n=2", "copy:n=1"},
                 "two specializations have the name 'n: 1'");
  expect_failure({"metas", "--metas", "copy:lvl=warp", "copy:lvl=block"},
                 "two specializations have the name ''");
}

TEST_F(PrimbenchRules, TheEmptyNameIsAllowed) {
  expect_success({"metas", "--metas", "copy:"});
  EXPECT_THAT(names(), ElementsAre(""));
}

TEST_F(PrimbenchRules, SomethingMustBeLeftToRun) {
  expect_failure({"metas"}, "no benchmark is queued");
  expect_failure({"three", "--filter", "type: f33"}, "matches no specialization; did you mean type: f32?");
}

TEST_F(PrimbenchRules, TheTestRunsOnceAfterOneFinishedCallAndBeforeAnyHold) {
  expect_success({"order", "--skip-header"});
  EXPECT_THAT(last.out, StartsWith("test: finished=2 holds=0\n"));
  const std::string log = last.out.substr(last.out.rfind('\n') + 1);
  std::string expected = "reset kernel test ";
  while (expected.size() < log.size()) expected += "reset flush kernel ";
  EXPECT_EQ(log, expected);
  EXPECT_GT(log.size(), 1000U);
}

TEST_F(PrimbenchRules, TheResetIsUntimedAndNeedsNoTest) {
  expect_success({"order", "--untested"});
  EXPECT_THAT(last.out, HasSubstr("\nreset kernel reset flush kernel reset flush kernel "));
  EXPECT_NEAR(row()["items_per_second"].get<double>(), 1000, 0.01);
  EXPECT_THAT(row()["warnings"], IsEmpty());
}

TEST_F(PrimbenchRules, RecheckTestsWhatTheLastTimedCallLeft) {
  expect_success({"order", "--recheck"});
  EXPECT_THAT(last.out, EndsWith("reset flush kernel test "));

  expect_success(steps({"items", "run-decaying"}));
  expect_failure(steps({"items", "run-decaying", "--recheck"}),
                 "expected 7, actual 8 (in copy 'type: b', after timing");
  expect_only_the_first_row();
}

TEST_F(PrimbenchRules, AFailedTestPrintsAListToPasteAndKeepsTheFinishedRows) {
  EXPECT_EQ(run(steps({"items", "wrong-test", "run"})).exit_code, 1);
  EXPECT_THAT(last.err,
              ::testing::ContainsRegex("steps.cpp:[0-9]+: assertion failed: index 1: expected 0, actual 1"));
  EXPECT_THAT(last.err, EndsWith("(in copy 'type: b')\n  actual values: {0, 1, 2}\n"));
  expect_only_the_first_row();
}

TEST_F(PrimbenchRules, EveryKindOfFailureIsNamedAndKeepsTheFinishedRows) {
  const std::vector<std::pair<Words, std::string>> failures = {
      {{"throw"}, "out of luck (in copy 'type: b')"},
      {{"throw-int"}, "an exception that is no std::exception was thrown (in copy 'type: b')"},
      {{"fault"}, "illegal memory access was encountered (in copy 'type: b')"},
      {{"items", "faulting-test", "run"}, "illegal memory access"},
      {{"items", "run-badly"}, "a launch failed: invalid configuration argument (in copy 'type: b')"},
      {{"items", "run-nothing"}, "the call launched nothing"},
      {{"items", "throw-while-timing"}, "out of luck"},
      {{"items", "assert-while-timing"}, "expected 2, actual 1"},
      {{"items", "fault-while-timing"}, "illegal memory access"}};
  for (const auto& [words, cause] : failures) {
    expect_failure(steps(words), cause);
    expect_only_the_first_row();
  }
}

TEST_F(PrimbenchRules, AnInterruptKeepsTheFinishedRows) {
  expect_failure(steps({"items", "interrupt-while-timing"}), "interrupted", 130);
  expect_only_the_first_row();
}

TEST_F(PrimbenchRules, ADeathWithNoCleanUpKeepsTheFinishedRows) {
  EXPECT_EQ(run(steps({"kill"})).exit_code, 9);
  expect_only_the_first_row();
}

// Standard output is written only once, so this needs the handler at exit.
TEST_F(PrimbenchRules, AnExitUnderTheHoldStillWritesAFileThatCannotBeReplaced) {
  EXPECT_EQ(run(steps({"items", "exit-while-timing", "--json-out", "/dev/stdout"})).exit_code, 5);
  EXPECT_EQ(Parsed::parse(last.out)["specializations"].size(), 1U);
  EXPECT_EQ(run(steps({"throw", "--json-out", "/dev/stdout"})).exit_code, 1);
  EXPECT_EQ(Parsed::parse(last.out)["specializations"].size(), 1U);
}

TEST_F(PrimbenchRules, ADeathInTheFirstBenchmarkReplacesAnOlderFile) {
  sandbox.write("results.json", "older");
  EXPECT_EQ(run(steps({"kill", "--filter", ": b"})).exit_code, 9);
  EXPECT_THAT(names(), IsEmpty());
}

TEST_F(PrimbenchRules, ARunEmptiesTheQueueAndLeavesItsLastRate) {
  expect_success({"twice"});
  EXPECT_THAT(last.out, StartsWith("before=0\n"));
  EXPECT_THAT(last.out, HasSubstr("state=1.2e+07\n"));
  EXPECT_THAT(last.out, HasSubstr("after=1.2e+07\n"));
  EXPECT_THAT(names(), ElementsAre("type: second"));
}

TEST_F(PrimbenchRules, TheExecutorMakesAStreamUnlessItIsGivenOne) {
  expect_success({"streams", "--skip-header"});
  EXPECT_EQ(last.out, "null=0 mine=0\nnull=0 mine=1\n");
}

}  // namespace
}  // namespace assay::test

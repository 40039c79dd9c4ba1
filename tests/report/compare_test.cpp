#include <cmath>

#include "record/expectations.hpp"
#include "report/comparison.hpp"
#include "report/sample_files.hpp"

namespace assay::analysis {
namespace {

using namespace test;
using Records = std::vector<Record>;

constexpr Gate allowing_missing{0.03, true};

Outcome outcome_of(const Record& before, const Record& after, const Gate& gate = {}) {
  return compare_files(file_of({before}), file_of({after}), gate).changes.at(0).outcome;
}

int exit_of(const ResultFile& before, const ResultFile& after, const Gate& gate = {}) {
  return static_cast<int>(compare_files(before, after, gate).exit_code());
}

int exit_of(const Records& before, const Records& after, const Gate& gate = {}) {
  return exit_of(file_of(before), file_of(after), gate);
}

std::string text_of(const ResultFile& before, const ResultFile& after, const Gate& gate = {}) {
  return report::comparison_text(compare_files(before, after, gate), report::Listing::notable, {});
}

std::string text_of(const Record& before, const Record& after) {
  return text_of(file_of({before}), file_of({after}));
}

Record timed(double microseconds) { return kernel_record("k", microseconds); }

Record drifting(double microseconds, double drift) {
  Record record = timed(microseconds);
  record.metrics.front().drift = drift;
  record.metrics.front().drift_reason = "a busy host";
  return record;
}

Record noisy(double microseconds, double share) {
  return with_metric(with_metric(timed(microseconds), {"time_low", microseconds * (1 - share), "us"}),
                     {"time_high", microseconds * (1 + share), "us"});
}

Record without(Record record, const std::string& name) {
  record.metrics.erase(record.metrics.begin() + (record.metric(name) - record.metrics.data()));
  return record;
}

Record with_result(double value, Better better, double drift = 0) {
  return with_metric(timed(100), {"mine", value, "x", std::nullopt, "", Metric::Role::result, better, drift});
}

// Returns a record of twice the bytes in twice the time.
Record doubled() {
  Record record = timed(200);
  record.metrics.back().value = 10.0;
  return record;
}

TEST(Compare, TheWholeIntervalMustPassTheThreshold) {
  EXPECT_EQ(outcome_of(timed(100), timed(100)), Outcome::unchanged);
  EXPECT_EQ(outcome_of(timed(100), timed(102.9)), Outcome::unchanged);
  EXPECT_EQ(outcome_of(timed(100), timed(103.5)), Outcome::slower);
  EXPECT_EQ(outcome_of(timed(100), timed(95)), Outcome::faster);
  EXPECT_EQ(outcome_of(timed(100), timed(105), {0.1}), Outcome::unchanged);
  EXPECT_HAS(text_of(timed(100), timed(105)), "100.0 us  105.0 us   +5.0%  +4.8% to +5.2%  slower");
}

TEST(Compare, AnEstimateThatTheIntervalCannotConfirmIsUndecided) {
  EXPECT_EQ(exit_of({timed(100)}, {noisy(110, 0.1)}), 5);
  EXPECT_HAS(text_of(timed(100), noisy(110, 0.1)), "Undecided: 1 undecided");
  EXPECT_EQ(exit_of({timed(100)}, {noisy(101, 0.1)}), 0);
  EXPECT_EQ(exit_of({timed(100)}, {noisy(130, 0.1)}), 1);
  EXPECT_EQ(exit_of({timed(100)}, {noisy(95, 0.05)}), 0);
  EXPECT_EQ(exit_of({timed(100)}, {noisy(95, 0.5)}), 5);
  EXPECT_EQ(exit_of({timed(100), kernel_record("b", 9)}, {noisy(110, 0.1), kernel_record("b", 18)}), 1);

  Record sampled = timed(110);
  sampled.metrics.erase(sampled.metrics.begin() + 1, sampled.metrics.end());
  sampled.samples = {95, 110, 130};
  EXPECT_EQ(outcome_of(timed(100), sampled), Outcome::undecided);
}

TEST(Compare, SpeedsOnOtherOperandsAreUndecided) {
  const auto on_random = [](double time) { return with_metric(timed(time), {"operands", "random", ""}); };
  EXPECT_EQ(outcome_of(timed(100), on_random(125)), Outcome::undecided);
  EXPECT_EQ(outcome_of(on_random(100), on_random(125)), Outcome::slower);
  EXPECT_EQ(outcome_of(on_random(100), on_random(100)), Outcome::unchanged);
}

TEST(Compare, NoDriftIsGuessedFromWhatARecordCounts) {
  for (void (*describe)(Record&) : std::initializer_list<void (*)(Record&)>{
           [](Record& r) { r.timer = "host"; }, [](Record& r) { r.kernels.clear(); },
           [](Record& r) { r.kernels.front().launches = 640; },
           [](Record& r) { r.metrics.push_back({"link", "host", ""}); },
           [](Record& r) { r.metrics.push_back({"throughput", 1 / time_of(r), "atomics/s"}); },
           [](Record& r) { r.metrics.push_back({"flops", 4e5 / time_of(r), "TFLOP/s"}); }}) {
    Records runs = {timed(200), timed(224)};
    for (Record& record : runs) describe(record);
    EXPECT_EQ(outcome_of(runs[0], runs[1]), Outcome::slower) << to_json(runs[0]);
  }
}

TEST(Compare, AChangeWithinTheDeclaredDriftIsUngatedAndCounted) {
  EXPECT_EQ(exit_of({drifting(100, 0.1)}, {drifting(109, 0.1)}), 0);
  EXPECT_HAS(text_of(drifting(100, 0.1), drifting(109, 0.1)), "within its drift of 10%: a busy host");
  EXPECT_HAS(text_of(drifting(109, 0.1), drifting(100, 0.1)), "No regression: 1 ungated");
  EXPECT_EQ(outcome_of(drifting(100, 0.1), drifting(102, 0.1)), Outcome::unchanged);
  EXPECT_EQ(outcome_of(drifting(100, 0.1), drifting(112, 0.1)), Outcome::slower);
  EXPECT_EQ(outcome_of(drifting(100, 1.5), drifting(30, 1.5)), Outcome::faster);
  EXPECT_HAS(text_of(timed(100), drifting(109, 0.1)), "drift 0% -> 10%");
}

TEST(Compare, AnotherTimerOrAThrottledClockLeavesASlowdownUndecided) {
  Record by_events = timed(13);
  by_events.timer = "events";
  EXPECT_EQ(outcome_of(timed(10), by_events), Outcome::undecided);
  EXPECT_EQ(outcome_of(timed(5), by_events), Outcome::slower);
  EXPECT_HAS(text_of(timed(10), by_events), "timer differs in 1 record");

  const Record before = with_metric(timed(100), {"clock", 1980.0, "MHz"});
  Record after = with_metric(timed(110), {"clock", 1800.0, "MHz"});
  EXPECT_EQ(outcome_of(before, after), Outcome::slower);
  after.throttle_reasons = {"power_cap"};
  EXPECT_EQ(outcome_of(before, after), Outcome::undecided);
}

TEST(Compare, ADisturbedTimeOrAnUndecidedRecordIsUndecided) {
  Record disturbed = timed(150);
  disturbed.disturbed = true;
  for (const double other : {100, 150}) {
    EXPECT_EQ(exit_of({timed(other)}, {disturbed}), 5);
    EXPECT_EQ(exit_of({disturbed}, {timed(other)}), 5);
  }
  EXPECT_EQ(exit_of({disturbed}, {timed(200)}), 1);

  Record undecided = timed(100);
  undecided.undecided = true;
  EXPECT_EQ(exit_of({timed(100)}, {undecided}), 5);
  EXPECT_EQ(exit_of({undecided}, {timed(100)}), 0);
  undecided.checked = false;
  EXPECT_EQ(exit_of({timed(100)}, {undecided}), 1);
  EXPECT_EQ(exit_of({timed(100)}, {undecided}, allowing_missing), 5);
}

Records sweep(double at_64, double at_128) {
  Records records = {timed(std::min(at_64, at_128)), kernel_record("k", at_64, {{"block", 64}}),
                     kernel_record("k", at_128, {{"block", 128}})};
  records[0].best = {{"block", at_64 < at_128 ? 64 : 128}};
  records[1].sweep_point = records[2].sweep_point = true;
  return records;
}

TEST(Compare, ATunedCaseIsJudgedByItsBestTimeAtAnyPoint) {
  EXPECT_EQ(exit_of(sweep(102, 500), sweep(900, 500)), 1);
  EXPECT_HAS(text_of(file_of(sweep(102, 500)), file_of(sweep(900, 500))), "point block=64 -> block=128");
  EXPECT_HAS(text_of(file_of(sweep(102, 103)), file_of(sweep(150, 103))), "No regression: 1 ungated");
  EXPECT_EQ(exit_of(sweep(102, 500), {sweep(102, 500).front()}), 0);
  EXPECT_EQ(exit_of(sweep(102, 500), {sweep(102, 500).back()}), 1);
}

TEST(Compare, OnlyTheSuitesOtherSizesAreComparedByRate) {
  ResultFile before = file_of({timed(100)});
  ResultFile after = file_of({doubled()});
  after.context.command = {"./mine", "--config", "a.toml", "--set", "b"};
  after.context.assay_version = "9.0";
  EXPECT_HAS(text_of(before, after), "slower  2 times the work");
  before.context.own_sizes = after.context.own_sizes = false;
  EXPECT_HAS(text_of(before, after), "unchanged  2 times the work");
  before.context.assay_version = "9.0";
  EXPECT_EQ(exit_of(before, after), 1);
  after.context.own_sizes = true;
  EXPECT_EQ(exit_of(before, after), 0);
}

TEST(Compare, APrimbenchRowOfAnotherSizeIsComparedByRate) {
  Records runs = {with_metric(timed(100), {"items", 1, ""}), with_metric(doubled(), {"items", 2, ""})};
  EXPECT_EQ(outcome_of(runs[0], runs[1]), Outcome::slower);
  for (Record& record : runs) record.params = {{"specialization", "char"}};
  EXPECT_EQ(outcome_of(runs[0], runs[1]), Outcome::unchanged);
}

TEST(Compare, ABandwidthThatIsLeftOutIsNoLoss) {
  EXPECT_EQ(outcome_of(timed(100), without(timed(100), "bandwidth")), Outcome::unchanged);
  EXPECT_EQ(outcome_of(without(timed(100), "bandwidth"), timed(110)), Outcome::slower);
}

TEST(Compare, AMetricWithADirectionIsGated) {
  const auto outcome = [](double from, double to, Better better, double drift = 0) {
    return outcome_of(with_result(from, better, drift), with_result(to, better, drift));
  };
  EXPECT_EQ(outcome(6, 3, Better::higher), Outcome::worse);
  EXPECT_EQ(outcome(6, 3, Better::lower), Outcome::better);
  EXPECT_EQ(outcome(6, 3, Better::neither), Outcome::unchanged);
  EXPECT_EQ(outcome(6, 5.9, Better::higher), Outcome::unchanged);
  EXPECT_EQ(outcome(6, 5.5, Better::higher, 0.1), Outcome::ungated);
  EXPECT_EQ(outcome(0, 104, Better::lower, 0.1), Outcome::worse);
  EXPECT_EQ(outcome(0, 0, Better::lower), Outcome::unchanged);
  EXPECT_EQ(outcome(-10, -20, Better::higher), Outcome::worse);
  EXPECT_EQ(outcome(HUGE_VAL, 40, Better::higher), Outcome::worse);
  EXPECT_EQ(outcome(6, NAN, Better::higher), Outcome::new_failure);
  EXPECT_HAS(text_of(with_result(6, Better::higher), with_result(3, Better::higher)),
             "6.000 x  3.000 x  -50.0%            worse  mine");

  EXPECT_EQ(outcome_of(with_result(6, Better::higher), timed(100)), Outcome::missing);
  EXPECT_EQ(outcome_of(with_result(6, Better::higher), with_result(3, Better::neither)), Outcome::missing);
  EXPECT_EQ(outcome_of(timed(100), with_result(6, Better::higher)), Outcome::unchanged);
  EXPECT_EQ(outcome_of(with_result(6, Better::neither), with_result(3, Better::higher)), Outcome::worse);
}

TEST(Compare, AChangeShowsWhatElseChanged) {
  Records runs = {with_metric(timed(100), {"instruction", "wgmma", ""}),
                  with_metric(timed(120), {"instruction", "mma", ""})};
  runs[0].kernels[0].registers = 40;
  runs[1].kernels[0].registers = 56;
  EXPECT_HAS(text_of(runs[0], runs[1]), "slower  registers 40 -> 56; instruction wgmma -> mma\n");
  EXPECT_HAS(text_of(timed(100), timed(120)), "slower\n");
}

TEST(Compare, OnlyANewFailureFails) {
  const Record ok = timed(100);
  EXPECT_EQ(outcome_of(ok, with_status(ok, Status::wrong)), Outcome::new_failure);
  EXPECT_EQ(outcome_of(ok, with_status(ok, Status::crashed)), Outcome::new_failure);
  EXPECT_EQ(outcome_of(with_status(ok, Status::timeout), with_status(ok, Status::wrong)),
            Outcome::new_failure);
  EXPECT_EQ(outcome_of(with_status(ok, Status::wrong), with_status(ok, Status::wrong)),
            Outcome::still_failing);
  EXPECT_EQ(outcome_of(with_status(ok, Status::wrong), ok), Outcome::mended);
  EXPECT_EQ(exit_of({ok}, {with_status(kernel_record("new", 1), Status::wrong), ok}), 1);
}

TEST(Compare, LostCoverageFailsUnlessItIsAllowed) {
  const Record other = kernel_record("other", 9);
  const Record skipped = with_status(other, Status::skipped);
  Record unchecked = other;
  unchecked.checked = false;
  for (const Records& after : std::vector<Records>{{timed(100)},
                                                   {timed(100), skipped},
                                                   {timed(100), unchecked},
                                                   {timed(100), without(other, "time")}}) {
    const ResultFile before = file_of({timed(100), other});
    EXPECT_EQ(exit_of(before, file_of(after)), 1);
    EXPECT_HAS(text_of(before, file_of(after)), "Incomplete: 1 ");
    EXPECT_EQ(exit_of(before, file_of(after), allowing_missing), 0);
    EXPECT_LACKS(text_of(before, file_of(after), allowing_missing), "No regression");
  }
  EXPECT_EQ(exit_of({timed(100), with_status(other, Status::wrong)}, {timed(100)}), 1);
  EXPECT_EQ(exit_of({timed(100), other}, {timed(200)}, allowing_missing), 1);
  EXPECT_EQ(exit_of({timed(100), skipped}, {timed(100)}), 0);
  EXPECT_EQ(exit_of({timed(100), skipped}, {timed(100), skipped}), 0);
  EXPECT_EQ(exit_of({unchecked}, {unchecked, timed(100)}), 0);
}

TEST(Compare, ARunThatDiedBeforeARecordFailsEvenIfMissingOnesAreAllowed) {
  ResultFile after = file_of({kernel_record("first", 9)});
  after.complete = false;
  EXPECT_EQ(exit_of(file_of({kernel_record("first", 9), timed(9)}), after, allowing_missing), 1);
  EXPECT_EQ(exit_of(after, after), 0);
}

TEST(Compare, ATimeOrAnErrorThatIsNoMeasurementNeverPasses) {
  for (const Value& value : std::vector<Value>{std::nan(""), 0.0, -1.0, HUGE_VAL, "fast"}) {
    const Record broken = with_metric(timed(100), {"time", value, "us"});
    EXPECT_EQ(exit_of({timed(100)}, {broken}, allowing_missing), 1) << value.to_string();
    EXPECT_EQ(exit_of({broken}, {timed(100)}), 5) << value.to_string();
  }
  const Record sound = error_record("expf", 1);
  EXPECT_EQ(exit_of({sound}, {error_record("expf", NAN)}, allowing_missing), 1);
  EXPECT_EQ(exit_of({error_record("expf", NAN)}, {sound}), 5);
  EXPECT_EQ(outcome_of(sound, without(sound, "max_error")), Outcome::missing);
  EXPECT_EQ(exit_of({error_record("expf", 0)}, {error_record("expf", 0)}), 0);
  EXPECT_EQ(exit_of({error_record("expf", HUGE_VAL)}, {error_record("expf", HUGE_VAL)}), 0);
}

TEST(Compare, AUsersFunctionMustNotGetSlowerOnTheSameMachine) {
  const auto taking = [](double microseconds) {
    return with_metric(error_record("mine", 1), timed(microseconds).metrics.front());
  };
  EXPECT_EQ(outcome_of(taking(1000), taking(1100)), Outcome::slower);
  EXPECT_HAS(text_of(taking(1000), taking(1100)), "Regression: 1 slower");
  EXPECT_EQ(outcome_of(taking(1000), taking(1010)), Outcome::unchanged);
  EXPECT_EQ(outcome_of(error_record("mine", 1), taking(1100)), Outcome::unchanged);
  ResultFile other_model = file_of({taking(1100)});
  other_model.context.devices[0].name = "Another card";
  EXPECT_EQ(exit_of(file_of({taking(1000)}), other_model), 0);
  Records on_host = {taking(1000), taking(1100)};
  for (Record& record : on_host) record.device.reset();
  EXPECT_EQ(exit_of(file_of({on_host[0]}), file_of({on_host[1]})), 1);
  EXPECT_EQ(exit_of(file_of({on_host[0]}), file_of({on_host[1]}, "another-host")), 0);
}

TEST(Compare, AnyLargerErrorOnTheSameInputsFails) {
  const Record before = error_record("expf", 1.5);
  EXPECT_EQ(outcome_of(before, before), Outcome::unchanged);
  EXPECT_EQ(outcome_of(before, error_record("expf", 1.501)), Outcome::larger_error);
  EXPECT_EQ(outcome_of(before, error_record("expf", HUGE_VAL)), Outcome::larger_error);
  EXPECT_EQ(outcome_of(before, error_record("expf", 1.4)), Outcome::smaller_error);
  EXPECT_EQ(outcome_of(before, with_metric(error_record("expf", 1.4), {"wrong_nan", 1, ""})),
            Outcome::larger_error);
  EXPECT_EQ(outcome_of(before, with_metric(before, {"flushed", 1, ""})), Outcome::larger_error);
  EXPECT_EQ(outcome_of(before, without(before, "wrong_nan")), Outcome::unchanged);
  EXPECT_EQ(outcome_of(with_status(before, Status::wrong), error_record("expf", 2)), Outcome::larger_error);
  EXPECT_EQ(
      outcome_of(with_status(before, Status::wrong), with_status(error_record("expf", 2), Status::wrong)),
      Outcome::larger_error);
}

TEST(Compare, OtherBitsFailOnlyFromTheSameCodeLibraryModelAndInputs) {
  const ResultFile before = file_of({error_record("expf", 1.5)});
  const ResultFile other_bits = file_of({error_record("expf", 1.5, "d2")});
  EXPECT_HAS(text_of(before, other_bits), "Regression: 1 irreproducible");
  for (void (*explain)(ResultFile&) : std::initializer_list<void (*)(ResultFile&)>{
           [](ResultFile& f) { f.records[0].provider_version = "13.1"; },
           [](ResultFile& f) { f.records[0].platform = "Another card"; },
           [](ResultFile& f) { f.records[0].code_digest = "edited"; },
           [](ResultFile& f) { f.records[0].metrics.push_back({"seed", 7, ""}); }}) {
    ResultFile after = other_bits;
    explain(after);
    EXPECT_EQ(exit_of(before, after), 0) << to_json(after.records[0]);
  }
  Records of_python = {before.records[0], other_bits.records[0]};
  for (Record& record : of_python) record.params.push_back({"against", "exp"});
  EXPECT_EQ(outcome_of(of_python[0], of_python[1]), Outcome::other_results);
}

TEST(Compare, OtherInputsProveALargerErrorOnlyAgainstAllInputs) {
  Record before = error_record("expf", 1.5);
  const auto with_other_seed = [](double error) {
    return with_metric(error_record("expf", error), {"seed", 7, ""});
  };
  EXPECT_EQ(outcome_of(before, with_other_seed(1.6)), Outcome::undecided);
  EXPECT_EQ(outcome_of(before, with_other_seed(1.4)), Outcome::ungated);
  before.coverage = "exhaustive";
  EXPECT_EQ(outcome_of(before, with_other_seed(1.6)), Outcome::larger_error);
}

TEST(Compare, ASmallerErrorOnFewerInputsIsLostCoverage) {
  const Record before = error_record("expf", 1.5);
  const Record smaller = error_record("expf", 0.5);
  EXPECT_EQ(outcome_of(before, with_metric(smaller, {"undecided", 900, ""})), Outcome::missing);
  EXPECT_EQ(outcome_of(before, with_metric(smaller, {"inputs", 100, ""})), Outcome::missing);
  EXPECT_EQ(outcome_of(with_metric(before, {"undecided", 900, ""}), smaller), Outcome::smaller_error);
  EXPECT_EQ(outcome_of(before, with_metric(before, {"inputs", 2000, ""})), Outcome::unchanged);
}

TEST(Compare, AFunctionLosesItsCheckWithItsBound) {
  Record unbounded = error_record("expf", 1.5);
  unbounded.checked = true;  // as earlier releases wrote it
  Record bounded = unbounded;
  bounded.bound = Bound{"user", "max_error", 2};
  EXPECT_EQ(outcome_of(bounded, unbounded), Outcome::unchecked);
  EXPECT_EQ(outcome_of(unbounded, error_record("expf", 1.5)), Outcome::unchanged);
}

TEST(Compare, PointsOutWhatDiffersBetweenTheRuns) {
  ResultFile before = file_of({kernel_record("k", 9, {{"a", 1}, {"b", 2}}), kernel_record("gone", 9)});
  ResultFile after =
      file_of({kernel_record("k", 9, {{"b", 2}, {"a", 1}}), kernel_record("added", 9)}, "node1");
  before.context.devices[0].driver = "570";
  after.context.devices[0] = {5, "Another card"};
  after.context.devices[0].driver = "580";
  for (auto& record : after.records) record.device = 5;
  after.complete = false;
  for (const char* part : {"card differs: A card -> Another card", "driver differs: 570 -> 580",
                           "node1.json is incomplete", "Incomplete: 1 missing, 1 only in new, 1 unchanged"})
    EXPECT_HAS(text_of(before, after), part);
}

ResultFile two_cards() {
  ResultFile file = file_of({timed(100), timed(200)});
  file.context.devices.push_back({1, "A card", "GPU-second"});
  file.records[1].device = 1;
  return file;
}

TEST(Compare, FindsEachCardByItsUuidWhateverTheHostIsCalled) {
  ResultFile after = two_cards();
  after.context.host = "container-7";
  std::swap(after.context.devices[0].uuid, after.context.devices[1].uuid);
  std::swap(after.records[0].device, after.records[1].device);
  EXPECT_HAS(text_of(two_cards(), after), "No regression: 2 unchanged");
  EXPECT_HAS(text_of(file_of({timed(100)}, "reference"), after), "Regression: 1 slower, 1 unchanged");
}

TEST(Compare, ACardThatIsGoneFailsAndIsNamedByItsHostAndItsIndexThere) {
  ResultFile before = two_cards();
  before.context.devices[1].host = "node7";
  before.context.devices[1].local_index = 3;
  const std::string text = text_of(before, file_of({timed(100)}));
  for (const char* part : {"k on node7 device 3", "k on node0 device 0", "lacks node7 device 3 (GPU-second)",
                           "Incomplete: 1 missing"})
    EXPECT_HAS(text, part);
  EXPECT_EQ(exit_of(file_of({timed(100)}), before), 0);
}

TEST(Compare, JoinedShardsMayStandOnAnyCardOfTheModel) {
  ResultFile after = file_of({error_record("expf", 2)});
  after.context.devices.push_back({1, "A card", "GPU-second"});
  after.records[0].device = 1;
  EXPECT_HAS(text_of(file_of({error_record("expf", 1)}), after), "Regression: 1 larger error");
}

TEST(Compare, ARepeatedNameIsPairedInItsOrder) {
  EXPECT_EQ(exit_of({timed(1), timed(100)}, {timed(1), timed(100)}), 0);
  EXPECT_EQ(exit_of({timed(100), timed(1)}, {timed(100), timed(50)}), 1);
  EXPECT_EQ(exit_of({timed(1), timed(100)}, {timed(1)}), 1);
}

TEST(Compare, ALambdaIsFoundAfterItHasMovedOrWasEdited) {
  const auto lambda = [](const std::string& which, double microseconds, const std::string& file = "a.py") {
    Record record = kernel_record("lambda@" + file + ":" + which, microseconds);
    record.lambda_file = file;
    record.named_by_line = which.front() != '(';
    return record;
  };
  const Records by_line = {lambda("5", 10), lambda("6", 100)};
  EXPECT_EQ(exit_of(by_line, {lambda("6", 10), lambda("7", 100)}), 0);
  EXPECT_EQ(exit_of(by_line, {lambda("(f)", 10), lambda("(g)", 100)}), 0);
  EXPECT_HAS(text_of(by_line[0], lambda("6", 20)), "slower  was lambda@a.py:5");
  EXPECT_HAS(text_of(file_of({timed(1), by_line[0], by_line[1]}), file_of({timed(1), lambda("(f)", 10)})),
             "Incomplete: 2 missing");

  const Records by_words = {lambda("(f)", 10), lambda("(g)", 100)};
  EXPECT_EQ(exit_of(by_words, {lambda("(new)", 1), by_words[1], by_words[0]}), 0);
  EXPECT_EQ(exit_of(by_words, {by_words[1], lambda("(f 64)", 10)}), 0);
  EXPECT_EQ(exit_of(by_words, {by_words[1], lambda("(f 64)", 20)}), 1);
  EXPECT_EQ(exit_of(by_words, {by_words[1], lambda("(f)", 10, "b.py")}), 1);
}

TEST(Compare, NothingInCommonIsAnError) {
  const Record skipped = with_status(timed(1), Status::skipped);
  EXPECT_HAS(thrown_by([] { outcome_of(timed(1), kernel_record("b", 1)); }), "nothing in common");
  EXPECT_HAS(thrown_by([&] { outcome_of(skipped, skipped); }), "no record was measured in both");
  EXPECT_HAS(thrown_by([&] { outcome_of(timed(1), skipped, allowing_missing); }), "no record was measured");
  EXPECT_EQ(outcome_of(timed(1), skipped), Outcome::missing);
}

TEST(Compare, TheSuitePassesTheDifferenceBetweenTwoHealthyCardsOnlyWhereItIsDeclared) {
  const ResultFile reference = read_result_file(ASSAY_SOURCE_DIR "/results/nvidia-h200.json");
  const auto with_scaled = [&](const std::string& title, double factor) {
    ResultFile file = reference;
    for (Record& record : file.records) {
      if (sorted_title(record) != title) continue;
      for (Metric& metric : record.metrics) {
        if (metric.unit == "us") metric.value = metric.value.as<double>() * factor;
        if (metric.role == Metric::Role::rate) metric.value = metric.value.as<double>() / factor;
      }
    }
    return file;
  };
  EXPECT_EQ(exit_of(reference, with_scaled("TextureCacheEff order=scattered texture=256MiB", 1.118)), 0);
  EXPECT_EQ(exit_of(reference, with_scaled("CacheThrashConf set=1GiB stride=128", 1.044)), 0);
  EXPECT_EQ(exit_of(reference, with_scaled("TextureCacheEff order=scattered texture=4MiB", 1.044)), 1);
}

}  // namespace
}  // namespace assay::analysis

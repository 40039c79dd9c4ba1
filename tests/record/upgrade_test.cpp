#include "record/upgrade.hpp"

#include "record/expectations.hpp"

namespace assay::test {
namespace {

using Role = Metric::Role;

ResultFile released(const std::string& name) {
  return read_result_file(ASSAY_SOURCE_DIR "/tests/released/4da99b3/" + name);
}

// A file as a release wrote it, with one record that has a time and these further metrics.
ResultFile old_file(std::vector<std::string> command, const std::string& name, Params params = {},
                    const std::vector<Metric>& metrics = {}) {
  ResultFile file;
  file.context.command = std::move(command);
  Record& record = file.records.emplace_back(Record{Kind::speed, name, std::move(params)});
  record.metrics = {{"time", 100.0, "us"}};
  record.metrics.insert(record.metrics.end(), metrics.begin(), metrics.end());
  return file;
}

ResultFile upgraded(ResultFile file) {
  upgrade(file);
  return file;
}

std::optional<double> drift_in(const ResultFile& file) { return file.records.at(0).metric("time")->drift; }

TEST(Upgrade, EveryTimeGetsItsRoleAndDirection) {
  for (const char* name : {"bench.json", "cubench.json", "library.json", "copy.primbench.json"}) {
    const Record record = released(name).records.at(0);
    EXPECT_EQ(record.metric("time")->role, Role::result) << name;
    EXPECT_EQ(record.metric("time")->better, Better::lower) << name;
    EXPECT_EQ(record.metric("time_low")->role, Role::statistic) << name;
  }
  EXPECT_EQ(released("copy.primbench.json").records.at(0).metric("throughput")->role, Role::rate);
  EXPECT_EQ(released("math.json").records.at(0).metric("max_error")->better, Better::lower);
}

TEST(Upgrade, IntegerRatesGetTheirOwnUnit) {
  const auto unit_of = [](const char* name, const char* type, const char* peak) {
    const ResultFile file =
        old_file({"assay"}, name, {{"type", type}}, {{"flops", 9.0, "TFLOP/s", 0.5, peak}});
    return upgraded(file).records.at(0).metric("flops")->unit;
  };
  EXPECT_EQ(unit_of("TensorCores", "i8", ""), "TOP/s");
  EXPECT_EQ(unit_of("TensorCores", "fp8", ""), "TFLOP/s");
  EXPECT_EQ(unit_of("mine", "x", "i32"), "TOP/s");
  EXPECT_EQ(unit_of("dequantise", "i8", "f16"), "TFLOP/s");
}

TEST(Upgrade, ALambdaIsKnownByItsName) {
  const auto record_named = [](const std::string& name) {
    return upgraded(old_file({"a.py"}, name)).records.at(0);
  };
  EXPECT_EQ(record_named("lambda@a.py:15").lambda_file, "a.py");
  EXPECT_TRUE(record_named("lambda@a.py:15").named_by_line);
  EXPECT_EQ(record_named("lambda@a.py:main(f 64)").lambda_file, "a.py");
  EXPECT_FALSE(record_named("lambda@a.py:main(f 64)").named_by_line);
  for (const char* name : {"scale:15", "lambda@home"}) EXPECT_EQ(record_named(name).lambda_file, "") << name;

  ResultFile file = old_file({"a.py"}, "lambda@a:b.py:(f)");
  file.records[0].lambda_file = "a:b.py";
  EXPECT_EQ(upgraded(file).records.at(0).lambda_file, "a:b.py");
}

TEST(Upgrade, OnlyHeatOrAHardwareSlowdownIsThrottling) {
  const auto code_of = [](const std::string& reasons) {
    ResultFile file = old_file({"assay"}, "SMUtilisation");
    file.records[0].warnings = {"throttled: " + reasons + " for 12% of the time"};
    return upgraded(file).records[0].warning_codes.at(0);
  };
  for (const char* reasons : {"power_cap", "clock_setting", "clock_setting, power_cap"})
    EXPECT_EQ(code_of(reasons), "clock_limited");
  EXPECT_EQ(code_of("power_cap, thermal"), "throttled");
}

TEST(Upgrade, AnOldVerdictHoldsOnlyForACardThatItCouldJudge) {
  const auto verdict_on = [](const Peaks& peaks, const std::vector<Params>& readings) {
    ResultFile file = old_file({"assay"}, "Sort");
    file.context.devices.emplace_back().peaks = peaks;
    file.health.emplace().readings = readings;
    return upgraded(file).health.value_or(HealthReport{}).verdict();
  };
  const Params of_the_card = {{"device", 0}};
  EXPECT_EQ(verdict_on({1000, 0, 0, 20}, {of_the_card}), HealthVerdict::healthy);
  EXPECT_EQ(verdict_on({}, {of_the_card}), HealthVerdict::undecided);
  EXPECT_EQ(verdict_on({1000, 0, 0, 20}, {}), HealthVerdict::not_judged);
}

TEST(Upgrade, OnlyTheSuitesRecordsGetItsDrifts) {
  const Params global = {{"variant", "global"}};
  EXPECT_EQ(drift_in(upgraded(old_file({"./assay", "bench"}, "Histogram", global))), 0.35);
  EXPECT_EQ(drift_in(upgraded(old_file({"assay"}, "Histogram", {{"variant", "shared"}}))), std::nullopt);
  EXPECT_EQ(drift_in(upgraded(old_file({"./mine", "bench"}, "Histogram", global))), std::nullopt);
  EXPECT_EQ(drift_in(upgraded(old_file({"./mine"}, "k", {}, {{"expected_drift", 5, "%"}}))), 0.05);
}

TEST(Upgrade, OnlyTheSuitesMetricsGetADirection) {
  const std::vector<Metric> metrics = {{"efficiency", 6.5, "GB/J"}};
  const auto efficiency_of = [&](const char* program) {
    return upgraded(old_file({program}, "PowerEfficiency", {}, metrics)).records.at(0).metrics.back();
  };
  EXPECT_EQ(efficiency_of("assay").better, Better::higher);
  EXPECT_EQ(efficiency_of("assay").drift, 0.2);
  EXPECT_EQ(efficiency_of("mine").better, Better::neither);
}

TEST(Upgrade, ARecordWithRolesKeepsWhatItDeclares) {
  ResultFile file = old_file({"assay"}, "TensorCores");
  file.records[0].metrics[0].role = Role::result;
  EXPECT_EQ(drift_in(upgraded(file)), std::nullopt);
}

TEST(Upgrade, OnlyTheSuitesOlderFilesGetItsHeadlinesAndPlots) {
  ResultFile file = old_file({"assay"}, "MemoryLatency");
  EXPECT_EQ(upgraded(file).records[0].headline.value_or(Headline{}).label, "DRAM latency");
  EXPECT_EQ(upgraded(file).records[0].plot.value_or(PlotSpec{}).type, PlotSpec::Type::working_set);
  EXPECT_FALSE(upgraded(old_file({"./mine"}, "MemoryLatency")).records[0].headline);
  file.records.emplace_back().tests_condition = true;
  EXPECT_FALSE(upgraded(file).records[0].headline);
}

TEST(Upgrade, TheCommandLineGivesTheSubcommandOnlyIfNoneIsStored) {
  ResultFile file = old_file({"assay", "math"}, "expf");
  EXPECT_EQ(upgraded(file).context.subcommand, "math");
  EXPECT_EQ(upgraded(old_file({"assay", "--strict"}, "Sort")).context.subcommand, "");
  file.context.subcommand = "bench";
  EXPECT_EQ(upgraded(file).context.subcommand, "bench");
}

TEST(Upgrade, WarningsGetTheirCodes) {
  ResultFile file = old_file({"assay"}, "SMUtilisation");
  file.records[0].warnings = {"it was not throttled: good", "throttled: thermal for 12% of the time"};
  file.records[0].warn("benchmark", "throttled: by my own limiter");
  EXPECT_EQ(upgraded(file).records[0].warning_codes,
            (std::vector<std::string>{"other", "throttled", "benchmark"}));
}

TEST(Upgrade, OwnSizesComeFromTheVerdictsNote) {
  ResultFile file = old_file({"assay", "bench", "--config", "limits.toml"}, "Sort");
  file.health = HealthReport{};
  EXPECT_EQ(upgraded(file).context.own_sizes, false);
  file.health->notes = {"Rates are not judged, since the sizes are not the defaults."};
  EXPECT_EQ(upgraded(file).context.own_sizes, true);
  EXPECT_EQ(upgraded(old_file({"./mine", "--config", "c"}, "Sort")).context.own_sizes, std::nullopt);
  EXPECT_TRUE(released("fleet.json").context.own_sizes.has_value());
}

TEST(Upgrade, AMergedFilesCardsAreNumberedByHost) {
  ResultFile file;
  for (const char* host : {"a", "b", "a"}) file.context.devices.emplace_back().host = host;
  EXPECT_EQ(upgraded(file).context.devices[1].local_index, 0);
  EXPECT_EQ(upgraded(file).context.devices[2].local_index, 1);
  file.context.devices[0].local_index = 3;
  EXPECT_EQ(upgraded(file).context.devices[2].local_index, 0);
}

}  // namespace
}  // namespace assay::test

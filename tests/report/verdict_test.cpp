// The rules that the commands' tests cannot reach.
#include "report/verdict.hpp"

#include <gtest/gtest.h>

namespace assay::report {
namespace {

Record record_of(const std::string& name, const Params& params, const Metric& metric) {
  Record record;
  record.name = name;
  record.params = params;
  record.device = 0;
  record.metrics = {metric};
  return record;
}

Record dram(const char* variant, double rate) {
  return record_of("MemoryBandwidth", {{"variant", variant}}, {"bandwidth", rate, "GB/s", rate / 1000});
}

std::string findings(const Card& card, const std::vector<Record>& records) {
  std::string text;
  for (const auto& finding : judge({card}, records, Rates::judged).findings)
    text += finding.kind + ": " + finding.message + "\n";
  return text;
}

TEST(Verdict, AReferenceTakesThePlaceOfThePeak) {
  Card card;
  card.reference = {dram("read", 600), dram("copy", 900)};
  card.reference.front().device = 3;
  EXPECT_EQ(findings(card, {dram("read", 541), dram("copy", 811)}), "");
  EXPECT_EQ(findings(card, {dram("read", 541), dram("copy", 809)}),
            "slow: DRAM copy is 809.0 GB/s, 89.9% of the reference run's 900.0 GB/s\n");
}

TEST(Verdict, WithNoReferenceOnlyReadAndFp32AreHeldToTheirPeaks) {
  const Record fp32 = record_of("InstrThroughput", {{"type", "f32"}}, {"flops", 6.0, "TFLOP/s", 0.6});
  EXPECT_EQ(findings({}, {dram("read", 700), dram("copy", 100), fp32}),
            "slow: FP32 is 6.000 TFLOP/s, 60.0% of its peak\n");
  Card card;
  card.reference = {dram("copy", 900)};
  EXPECT_NE(findings(card, {dram("read", 699)}), "");
}

TEST(Verdict, ALowLatencyIsNotSlow) {
  Card card;
  card.reference = {record_of("MemoryLatency", {}, {"latency", 700.0, "cycles"})};
  EXPECT_EQ(findings(card, {record_of("MemoryLatency", {}, {"latency", 500.0, "cycles"})}), "");
}

TEST(Verdict, PowerCappingAloneIsNoThrottling) {
  Record record = record_of("TensorCores", {}, {"flops", 600.0, "TFLOP/s"});
  record.throttle_reasons = {"power_cap"};
  EXPECT_EQ(findings({}, {record}), "");
  record.throttle_reasons.emplace_back("hardware_thermal");
  EXPECT_EQ(findings({}, {record, record}), "throttled: hardware_thermal during TensorCores\n");
}

TEST(Verdict, ManyWrongRecordsMakeOneLine) {
  std::vector<Record> records;
  for (const char* name : {"A", "A", "B", "C", "D", "E"}) {
    records.push_back(record_of(name, {}, {"flops", 1.0, "TFLOP/s"}));
    records.back().status = Status::wrong;
  }
  EXPECT_EQ(findings({}, records), "wrong: wrong results from A, B, C and 2 more\n");
}

TEST(Verdict, TakesBothReadingsIntoAccount) {
  Card card;
  card.before = gpu::health_from({{"ecc_errors", 0}, {"pcie_width", 16}, {"other_processes", 1}});
  card.after = gpu::health_from(
      {{"ecc_errors", 2}, {"pcie_width", 1}, {"pcie_max_width", 16}, {"other_processes", 0}});
  EXPECT_EQ(findings(card, {}),
            "ecc: uncorrected ECC errors since the driver was loaded: 2\n"
            "other_process: another process is on the card\n");
  card.before.other_processes = 0;
  card.after = gpu::health_from({{"problem", "it fell off the bus"}});
  EXPECT_EQ(findings(card, {}), "failed: no answer after the run: it fell off the bus\n");
}

}  // namespace
}  // namespace assay::report

// What each program, file and report makes of an explanation.
#include <nlohmann/json.hpp>

#include "assay/run.hpp"
#include "explain/recorded.hpp"
#include "measure/work.hpp"
#include "record/document.hpp"
#include "record/expectations.hpp"
#include "record/json.hpp"
#include "support/command.hpp"

namespace assay::test {
namespace {

Record named(const std::string& kernel, bool is_mended, const Params& params = {}) {
  Record record = diagnosed(recorded(kernel, is_mended));
  record.name = "transpose";
  record.params = params;
  record.checked = true;
  return record;
}

class Output : public ::testing::Test {
 protected:
  void write(const std::string& file, const std::vector<Record>& records) const {
    Document document(recording().context);
    for (const Record& record : records) document.add(record);
    sandbox.write(file, document.text(true));
  }
  Outcome run(const std::string& program, std::vector<std::string> words) const {
    words.insert(words.begin(), sibling_program(program));
    return sandbox.run(words);
  }

  Sandbox sandbox;
};

TEST_F(Output, ARecordReadsBackAsItWasWritten) {
  const std::string text = to_json(diagnosed(recorded("cub_histogram")));
  const Record again = record_from(Json::parse(text));
  EXPECT_TRUE(again.further_keys.empty());
  EXPECT_EQ(to_json(again), text);
}

TEST_F(Output, VariantsNameTheCounterThatDiffers) {
  std::vector<Record> records = {named("unpadded_tile", false, {{"variant", "tiled"}}),
                                 named("unpadded_tile", true, {{"variant", "padded"}})};
  measure::add_metrics(records[0], Metric::Role::statistic, {{"is_baseline", true, ""}, {"speedup", 1, ""}});
  measure::add_metrics(records[1], Metric::Role::statistic,
                       {{"is_baseline", false, ""}, {"speedup", 2.3, ""}});
  const std::string text = to_text(records);
  EXPECT_HAS(text, "bank_conflicts  Shared memory takes");
  EXPECT_HAS(text, "from tiled: bank_conflicts: l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum 65.");
  records[1].metrics.back().value = 1.01;
  EXPECT_LACKS(to_text(records), "from tiled");
}

TEST_F(Output, CompareNamesItToo) {
  write("old.json", {named("strided_stores", true)});
  write("new.json", {named("strided_stores", false)});
  const Outcome slower = run("assay_fake", {"compare", "old.json", "new.json"});
  EXPECT_EQ(slower.exit_code, 1);
  EXPECT_HAS(slower.out, "uncoalesced: l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum 8.389 M -> 67.1");
  EXPECT_LACKS(run("assay_fake", {"compare", "new.json", "new.json"}).out, "uncoalesced");
}

TEST_F(Output, ThePageShowsUnitsCausesAndTheRooflineAsText) {
  Record record = named("strided_stores", false);
  record.causes.at(0).code = record.causes.at(0).advice = "<script>";
  profile_in(record).utilization.push_back({"tensor", "<script>"});
  write("run.json", {record, diagnosed(recorded("bf16_gemm"))});
  ASSERT_EQ(run("assay_fake", {"report", "run.json", "-o", "page.html"}).exit_code, 0);
  const std::string page = sandbox.read("page.html");
  EXPECT_EQ(count_of(page, "Stores touch 32 sectors"), 1U);
  EXPECT_HAS(page, "<h3>tensor cores 9");
  EXPECT_HAS(page, "Kernels on the roofline");
  EXPECT_HAS(page, "TFLOP/s in bf16");
  EXPECT_LACKS(page, "<script>");
}

TEST_F(Output, AUsersProgramAndTheSuiteTakeTheFlag) {
  for (const Outcome& outcome : {run("fake_benchmarks", {"--explain", "--filter", "scale"}),
                                 run("assay_fake", {"bench", "--explain", "--only", "FirstMemory"})}) {
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    EXPECT_EQ(count_of(outcome.out, "the fake driver forbids them"), 1U) << outcome.out;
  }
  EXPECT_LACKS(run("assay_fake", {"bench", "--only", "FirstMemory"}).out, "unseen");
  EXPECT_HAS(run("fake_benchmarks", {"--explain", "--profile"}).err, "exclude each other");
}

TEST_F(Output, APrimbenchProgramTakesItAndItsFileKeepsTheCauses) {
  const Outcome outcome = run("primbench_scenarios", {"kernel", "--explain", "--min-secs", "0.01"});
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_HAS(outcome.out, "the fake driver forbids them");
  Record record = read_result_file(sandbox.path("results.json")).records.at(0);
  EXPECT_EQ(profile_in(record).unseen.at(0).code, "no_counters");
  EXPECT_EQ(profile_in(record).kernels.size(), 1U);
}

}  // namespace
}  // namespace assay::test

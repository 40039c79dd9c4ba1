#include "cli/running.hpp"

namespace assay::test {
namespace {

using testing::ContainsRegex;
using testing::Not;

Ran matrix(Words arguments, const Words& environment = {}) {
  arguments.insert(arguments.begin(), {"math", "--matrix", "--json-file", "out.json"});
  return {"assay_fake", arguments, environment};
}

TEST(MatrixCommand, PrintsAndRecordsTheModel) {
  const Ran ran = matrix({"--type", "E4M3"});
  ASSERT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_THAT(ran.out, ContainsRegex("e4m3 +mma +16 +13 .* ok"));
  EXPECT_THAT(ran.out, Not(HasSubstr("ULP")));
  const std::size_t last = ran.file.at("records").size() - 1;
  EXPECT_EQ(ran.record(last).at("kind"), "accuracy");
  EXPECT_EQ(ran.metric(last, "block"), 16);
  EXPECT_EQ(ran.metric(last, "mismatches"), 0);
}

TEST(MatrixCommand, IsUndecidedWhereNoModelFits) {
  const Ran ran = matrix({"--type", "f16"}, {"ASSAY_FAKE_MATRIX=pairwise"});
  EXPECT_EQ(ran.exit_code, 5);
  EXPECT_THAT(ran.out + ran.err, HasSubstr("no model fits"));
}

TEST(MatrixCommand, CannotPassWithoutATypeThatWasNamed) {
  EXPECT_EQ(matrix({"--type", "e5m2,tf32", "--samples", "5"}).exit_code, 3);
  EXPECT_EQ(matrix({"--samples", "5"}).exit_code, 0);
}

TEST(MatrixCommand, RefusesWhatIsForFunctions) {
  expect_refusal(matrix({"--type", "f64"}), 2, "f64");
  expect_refusal(matrix({"expf"}), 2, "expf");
  expect_refusal(matrix({"--range", "0:1"}), 2, "--range");
}

TEST(MatrixCommand, HasFilesThatCompareAndReport) {
  const Sandbox sandbox;
  const std::string assay = sibling_program("assay_fake");
  for (const std::string kind : {"usual", "again", "coarse"}) {
    sandbox.run({assay, "math", "--matrix", "--type", "e4m3", "--json-file", kind + ".json"},
                {own_timings, "ASSAY_FAKE_MATRIX=" + kind});
  }
  EXPECT_EQ(sandbox.run({assay, "compare", "usual.json", "again.json"}).exit_code, 0);
  const Outcome worse = sandbox.run({assay, "compare", "usual.json", "coarse.json"});
  EXPECT_EQ(worse.exit_code, 1);
  EXPECT_THAT(worse.out, HasSubstr("sum_error"));
  ASSERT_EQ(sandbox.run({assay, "report", "usual.json", "-o", "page.html"}).exit_code, 0);
  EXPECT_THAT(sandbox.read("page.html"), HasSubstr("The matrix unit"));
}

}  // namespace
}  // namespace assay::test

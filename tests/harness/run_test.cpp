// The plain calls, for programs with their own main.
#include "fake/fake_test.hpp"
#include "support/command.hpp"

namespace assay::test {
namespace {

using PlainCall = FakeTest;

TEST_F(PlainCall, ParamsAreTheAxes) {
  const Record record = run([](Case& c) { c.measure([&] { fake::launch("kernel", c.get<int>("length")); }); },
                            {{"length", 25}});
  EXPECT_EQ(record.title(), "test length=25");
  EXPECT_EQ(time_of(record), 25);
  EXPECT_EQ(record.device, 0);
}

TEST_F(PlainCall, UnknownAxisOrUnfitValueIsAnError) {
  EXPECT_EQ(run([](Case& c) { c.get<int>("lenght"); }, {{"length", 1}}).message,
            "the benchmark has no axis 'lenght'; did you mean length?");
  EXPECT_HAS(run([](Case& c) { c.get<std::size_t>("n"); }, {{"n", -1}}).message, "-1 does not fit");
}

TEST_F(PlainCall, DeviceAndStreamCanBeChosen) {
  fake::machine().devices = 2;
  options.device = 1;
  options.stream = reinterpret_cast<Stream>(this);
  const Record record = run([&](Case& c) {
    EXPECT_EQ(c.stream(), options.stream);
    c.skip(c.device().uuid);
  });
  EXPECT_EQ(record.device, 1);
  EXPECT_EQ(record.message, "GPU-fake-1");
}

TEST_F(PlainCall, MissingGpuAndBadOptionsComeBackAsTheStatus) {
  options.device = 3;
  EXPECT_EQ(verdict_of(time_kernel(1)), "error: there is no device 3: this machine has only device 0");
  fake::machine().driver = fake::Driver::absent;
  EXPECT_HAS(verdict_of(time_kernel(1)), "error: no usable GPU: no driver");
  options.precision = -1;
  EXPECT_HAS(verdict_of(time_kernel(1)), "error: precision");
}

TEST_F(PlainCall, TextHasTheTablesAndWhatTheyWarnOf) {
  fake::machine().why_no_trace = "no library";
  const std::string text = to_text({time_kernel(10)});
  EXPECT_HAS(text, "13.00 us");
  EXPECT_HAS(text, "unchecked, warned");
  EXPECT_HAS(text, "warning: test: timed with events");
}

TEST_F(PlainCall, SaveWritesACompleteFile) {
  const Sandbox sandbox;
  const Record record = time_kernel(10);
  save({record, record}, sandbox.path("out.json"));
  EXPECT_HAS(sandbox.read("out.json"), R"("complete": true)");
  EXPECT_HAS(sandbox.read("out.json"), "Fake GPU");
  EXPECT_EQ(count_of(sandbox.read("out.json"), to_json(record)), 2U);
  EXPECT_HAS(thrown_by([&] { save({record}, sandbox.path("absent/out.json")); }), "cannot write");
}

}  // namespace
}  // namespace assay::test

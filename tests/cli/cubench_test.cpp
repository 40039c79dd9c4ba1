#include <csignal>
#include <sstream>

#include "cli/running.hpp"

namespace assay::test {
namespace {

using nlohmann::json;
using ::testing::Not;

Ran cubench(const Words& arguments, Words environment = {}) {
  environment.emplace_back("ASSAY_FAKE_SUITE=1");
  return {"cubench_fake", arguments, environment};
}

TEST(Cubench, PrintsASectionForEachBenchmark) {
  const Ran ran = cubench({"--only", "Raster, TENSOR,bandwidth"}, {"COLUMNS=60"});
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_THAT(ran.out, HasSubstr("=== Rasterisation Benchmark ===\n"
                                 "Triangles: 10000\n"
                                 "Resolution: 1920x1080\n"
                                 "Time: 1.00 ms (1000.00 FPS)\n"
                                 "Triangles/sec: 10.00 M\n"
                                 "Pixels/sec: 2073.60 M\n"
                                 "Fragments/sec: 2000.00 M\n\n"));
  EXPECT_THAT(ran.out, HasSubstr("Bandwidth (read): 950.00 GB/s (95.0% of peak)\n"));
  EXPECT_THAT(ran.out, HasSubstr("Skipped (fp4): this card has no fp4\n"));
  EXPECT_THAT(ran.out, HasSubstr("occupancy"));
  EXPECT_THAT(ran.out, HasSubstr("Health: healthy"));
  EXPECT_TRUE(ran.file.is_null());
}

TEST(Cubench, PixelsAreThoseOfTheFrame) {
  const Ran ran = cubench({"--json", "--only", "raster", "--set", "width=100", "--set", "height=50"});
  EXPECT_EQ(ran.file["gpus"][0]["benchmark_results"][0]["results"][4]["Pixels/sec"]["value"],
            100 * 50 * 1000 / 1e6);
}

// The lines from the first row of headings to the table of kernels.
Words section_lines(const std::string& out) {
  const std::size_t start = out.find("=== ");
  std::istringstream text(out.substr(start, out.find("\nKernels") - start));
  Words lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

std::size_t headings_in(const std::string& text) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find("Benchmark ===", at)) != std::string::npos; ++at) ++count;
  return count;
}

TEST(Cubench, SectionsStandInFourColumnsOrAsManyAsFit) {
  const std::string list = cubench({"--list"}).out;
  const auto benchmarks = static_cast<std::size_t>(std::count(list.begin(), list.end(), '\n'));
  const std::string piped = cubench({}).out;
  EXPECT_THAT(piped, HasSubstr("--- Benchmark Results ---\n\n=== "));
  EXPECT_EQ(headings_in(piped), benchmarks);
  const Words lines = section_lines(piped);
  ASSERT_EQ(headings_in(lines.at(0)), 4U) << piped;
  // A section's lines begin under its heading.
  EXPECT_EQ(lines.at(1).rfind("Triangles: "), lines.at(0).rfind("  === ") + 2) << piped;

  for (const auto& [width, columns] : {std::pair(400U, 4U), {100U, 2U}, {50U, 1U}}) {
    const std::string out = cubench({}, {"COLUMNS=" + std::to_string(width)}).out;
    EXPECT_EQ(headings_in(out), benchmarks);
    EXPECT_EQ(headings_in(section_lines(out).at(0)), columns) << out;
    for (const auto& line : section_lines(out)) EXPECT_LE(line.size(), width) << line;
  }
}

TEST(Cubench, EachCardHasItsOwnColumns) {
  const Ran ran = cubench({"--device", "all", "--only", "first"}, {"ASSAY_FAKE_MACHINE=two"});
  for (const std::string device : {"0", "1"})
    EXPECT_THAT(ran.out, HasSubstr("--- Benchmark Results (device " + device +
                                   ") ---\n\n=== FirstMemory Benchmark ===\n"));
}

TEST(Cubench, WritesCubenchsJsonAroundOurOwn) {
  const Ran ran = cubench({"--json", "--headless", "--only", "raster"});
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_THAT(ran.out, Not(HasSubstr("===")));
  json gpu = ran.file["gpus"].at(0);
  const json result = gpu["benchmark_results"].at(0);
  gpu.erase("benchmark_results");
  EXPECT_EQ(gpu.erase("numa_node"), 1U);
  EXPECT_EQ(gpu, json::parse(R"({"gpu_idx": 0, "gpu_name": "Fake GPU", "compute_capability": "9.0",
      "global_memory_gb": 1.0, "multiprocessors": 8, "max_threads_per_block": 1024, "pci_bus_id": "0000:01:00.0",
      "l2_cache_kb": 1024, "memory_clock_mhz": 1000, "sm_clock_mhz": 2000})"));
  EXPECT_EQ(result["name"], "Rasterisation");
  EXPECT_EQ(result["status"], "ok");
  EXPECT_EQ(result["results"][1], json::parse(R"({"Resolution": "1920x1080"})"));
  EXPECT_EQ(result["results"][2],
            json::parse(R"json({"Time": {"raw": "1.00 ms (1000.00 FPS)", "value": 1.0, "unit": "ms"}})json"));
  EXPECT_EQ(ran.file["assay"]["complete"], true);
  EXPECT_EQ(ran.file["assay"]["records"].size(), 1U);
  EXPECT_EQ(ran.file["assay"]["health"]["healthy"], true);
}

TEST(Cubench, AFailureHasItsStatusAndNoFigures) {
  const Ran ran = cubench({"--json-file", "out.json", "--only", "second"}, {"ASSAY_FAKE_TROUBLE=wrong"});
  EXPECT_EQ(ran.exit_code, 1);
  const json& result = ran.file["gpus"][0]["benchmark_results"][0];
  EXPECT_EQ(result["status"], "wrong");
  EXPECT_EQ(result["results"].size(), 1U);
  EXPECT_THAT(result["results"][0].value("Wrong", ""), HasSubstr("is 8, expected 7"));
}

TEST(Cubench, EachCardHasItsOwnResults) {
  const Ran ran = cubench({"--device", "all", "--only", "first", "--json-file", "/dev/stdout"},
                          {"ASSAY_FAKE_MACHINE=two"});
  const json gpus = json::parse(ran.out)["gpus"];
  ASSERT_EQ(gpus.size(), 2U);
  EXPECT_EQ(gpus[1]["gpu_idx"], 1);
  EXPECT_EQ(gpus[1]["benchmark_results"].size(), 1U);
}

TEST(Cubench, WritesOnceAndOnAnInterrupt) {
  for (const int signal : {SIGINT, SIGKILL}) {
    const Sandbox sandbox;
    const Outcome outcome =
        sandbox.interrupt({sibling_program("cubench_fake"), "--json", "--only", "first,thermal"}, signal,
                          "loaded0", {own_timings, "ASSAY_FAKE_SUITE=1", "ASSAY_FAKE_TROUBLE=meet"});
    EXPECT_EQ(outcome.exit_code, 128 + signal);
    ASSERT_EQ(std::filesystem::exists(sandbox.path("cubench_results.json")), signal == SIGINT);
    if (signal == SIGKILL) continue;
    const json file = json::parse(sandbox.read("cubench_results.json"));
    EXPECT_EQ(file["gpus"][0]["benchmark_results"].size(), 1U);
    EXPECT_EQ(file["assay"]["complete"], false);
  }
}

TEST(Cubench, RunsWithAStandardStreamClosed) {
  for (const std::string closing : {"<&-", ">&-", "2>&-"}) {
    const Sandbox sandbox;
    const Outcome outcome = sandbox.run(
        {"/bin/sh", "-c", "exec \"$0\" --json --only first " + closing, sibling_program("cubench_fake")},
        {own_timings});
    EXPECT_EQ(outcome.exit_code, 0) << closing << outcome.err;
    EXPECT_THAT(sandbox.read("cubench_results.json"), HasSubstr("FirstMemory")) << closing;
  }
}

TEST(Cubench, TakesTheFlagsOfBench) {
  const Words no_gpu = {"ASSAY_FAKE_MACHINE=no_driver"};
  EXPECT_EQ(cubench({"--list", "--only", "THERMAL,first"}, no_gpu).out, "FirstMemory\nSMUtilisation\n");
  EXPECT_THAT(cubench({"--print-config", "--set", "width=9"}, no_gpu).out, HasSubstr("width = 9\n"));
  const std::string help = cubench({"-h"}, no_gpu).out;
  for (const char* flag :
       {"cubench", "--json ", "--json-file", "--headless", "--config", "--soak", "--strict"})
    EXPECT_THAT(help, HasSubstr(flag));
}

TEST(Cubench, APartOfANameSelectsNothingByKeyword) {
  EXPECT_EQ(cubench({"--list", "--only", "ma"}).out, "SecondMatrix\n");
  EXPECT_EQ(cubench({"--list", "--only", "therm"}).out, "SMUtilisation\n");
}

TEST(Cubench, LeavesOutTheBenchmarksThatCubenchLacks) {
  const Words later = {"ASSAY_FAKE_TROUBLE=addition", "ASSAY_FAKE_SUITE=1"};
  EXPECT_EQ(Ran("assay_fake", {"bench", "--list", "--only", "tensor"}, later).out,
            "TensorCores\nTensorAddition\n");
  EXPECT_EQ(cubench({"--list", "--only", "tensor"}, later).out, "TensorCores\n");
  EXPECT_EQ(cubench({"--list"}, later).out, cubench({"--list"}).out);
  EXPECT_THAT(cubench({}, later).out, Not(HasSubstr("covers only")));
}

TEST(Cubench, Refusals) {
  expect_refusal(cubench({"--headless"}), 2, "cubench: --headless needs --json");
  expect_refusal(cubench({"--only", "thremal"}), 2, "did you mean thermal?");
  expect_refusal(cubench({"--list", "--print-config"}), 2, "exclude each other");
  expect_refusal(cubench({"--json"}, {"ASSAY_FAKE_MACHINE=no_device"}), 3, "no device");
  expect_refusal(cubench({"--json-file", "absent/out.json"}), 4, "cannot write 'absent/out.json'");
}

}  // namespace
}  // namespace assay::test

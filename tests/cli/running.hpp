#pragma once

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <string>
#include <vector>

#include "support/command.hpp"

namespace assay::test {

using ::testing::HasSubstr;
using Words = std::vector<std::string>;

// Keeps a test out of the user's cache.
inline constexpr const char* own_timings = "CUBENCH_TIMINGS_FILE=timings.tsv";

// A program's run in a folder of its own, with the file that it wrote.
struct Ran : Outcome {
  nlohmann::json file;

  Ran(const std::string& program, Words arguments, Words environment = {}) {
    environment.emplace_back(own_timings);
    const Sandbox sandbox;
    arguments.insert(arguments.begin(), sibling_program(program));
    static_cast<Outcome&>(*this) = sandbox.run(arguments, environment);
    for (const char* name : {"out.json", "assay-results.json", "cubench_results.json"}) {
      if (std::filesystem::exists(sandbox.path(name))) file = nlohmann::json::parse(sandbox.read(name));
    }
  }

  // That key of each record, the points of sweeps aside.
  Words all(const std::string& key) const {
    Words values;
    for (const auto& record : file.at("records")) {
      if (!record.contains("sweep_point")) values.push_back(record.value(key, ""));
    }
    return values;
  }

  const nlohmann::json& record(std::size_t index) const { return file.at("records").at(index); }
  double metric(std::size_t index, const std::string& name) const {
    return record(index).at("metrics").at(name).at("value");
  }
};

// One line that names the cause, and nothing else.
inline void expect_refusal(const Ran& ran, int exit_code, const std::string& cause) {
  EXPECT_EQ(ran.exit_code, exit_code) << ran.err;
  EXPECT_THAT(ran.err, HasSubstr(cause));
  EXPECT_EQ(std::count(ran.err.begin(), ran.err.end(), '\n'), 1) << ran.err;
  EXPECT_EQ(ran.out, "");
  EXPECT_TRUE(ran.file.is_null());
}

}  // namespace assay::test

#include "cli/math/accuracy_flags.hpp"

#include <algorithm>

#include "accuracy/catalog/types.hpp"
#include "accuracy/sweep/bounds.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "run/launcher.hpp"

namespace assay::cli {
namespace {

void read_types(const std::string& text, std::vector<Element>& types) {
  std::vector<std::string> choices = accuracy::type_names();
  choices.insert(choices.begin(), "all");
  for (const auto& word : split_list(text)) {
    const bool is_all = parse_choice(word, choices) == 0;
    std::vector<Element> named(accuracy::all_types.begin(), accuracy::all_types.end());
    if (!is_all) named = {accuracy::type_named(word)};
    for (const Element type : named) {
      if (std::count(types.begin(), types.end(), type) == 0) types.push_back(type);
    }
  }
}

void read_shard(const std::string& text, accuracy::Settings& settings) {
  if (lower_case(trimmed(text)) == "auto") {
    const auto rank = launcher_rank();
    if (!rank) throw UsageError("auto needs a launcher: mpirun, srun or torchrun");
    if (rank->size == Rank::unknown_size)
      throw UsageError("auto needs the number of ranks, which this launcher does not give: set PMI_SIZE");
    settings.shard_index = rank->rank;
    settings.shard_count = rank->size;
    return;
  }
  const auto slash = text.find('/');
  if (slash == std::string::npos) throw UsageError(in_quotes(text) + " is not auto or of the form I/N");
  settings.shard_count = static_cast<int>(parse_integer(text.substr(slash + 1), 1, Rank::most));
  settings.shard_index = static_cast<int>(parse_integer(text.substr(0, slash), 0, Rank::most));
  if (settings.shard_index >= settings.shard_count)
    throw UsageError(formatted("shards are counted from 0, so the last of {} is {}", settings.shard_count,
                               settings.shard_count - 1));
}

// Only the form of a range is checked here. Whether it suits each type is checked later.
harness::Flags::Reader range_reader(std::string& setting) {
  return [&setting](const std::string& text) {
    accuracy::parse_range(text, Element::f64);
    setting = text;
  };
}

}  // namespace

void AccuracyFlags::declare(harness::Flags& flags) {
  flags.add("--type", "f32,...|all",
            "The inputs' formats: f16, bf16, f32 (the default), f64, or e4m3, e5m2, e2m1, e8m0",
            [this](const auto& text) { read_types(text, types); });
  flags.add("--result-type", "TYPE", "The format of your function's results, if it is a cast or a quantiser",
            [this](const auto& text) { settings.result_type = to_string(accuracy::type_named(text)); });
  flags.add("--rounding", "nearest|zero|up|down", "How results should be rounded (default nearest)",
            [this](const auto& text) {
              accuracy::direction_named(text);
              settings.rounding = text;
            });
  flags.add_switch("--saturate", "An overflow should give the largest number", settings.saturate);
  flags.add("--range", "LO:HI", "Only these inputs, both ends included", range_reader(settings.range));
  flags.add("--range-y", "LO:HI", "Another range for a second argument", range_reader(settings.range_y));
  flags.add_switch("--finite", "Leave out infinite and NaN inputs", settings.finite);
  flags.add("--at", "X[,Y]", "Show one input's result, exact value and error", [this](const auto& text) {
    accuracy::parse_point(text, Element::f64);
    settings.at = text;
  });
  flags.add_switch("--exhaustive", "Every input (the default on a GPU, up to 2^32 of them)",
                   settings.exhaustive);
  flags.add("--samples", "N",
            formatted("A stratified sample (the host's default is {})", accuracy::default_host_samples),
            [this](const auto& text) { settings.samples = parse_integer(text, 1); });
  flags.add("--effort", "X", "Search for the worst error X times as long (default 1 on a GPU)",
            [this](const auto& text) {
              settings.effort = parse_positive(text);
              if (settings.effort > accuracy::most_effort)
                throw UsageError(formatted("the most is {}", accuracy::most_effort));
            });
  flags.add("--seed", "N", "Seed of the sample or search (default 42)",
            [this](const auto& text) { settings.seed = parse_integer(text, 0); });
  flags.add("--bounds", "opencl|cuda|cr|ULPS",
            "What to hold the functions to (default opencl; cuda for cuda-fast)", [this](const auto& text) {
              accuracy::rule_for(nullptr, Element::f32, accuracy::Form::standard, text);
              settings.bounds = text;
            });
  flags.add("--absolute", "E", "A bound on the absolute error. An input passes if it meets any bound given",
            [this](const auto& text) { settings.absolute = parse_positive(text); });
  flags.add("--relative", "E", "A bound on the relative error",
            [this](const auto& text) { settings.relative = parse_positive(text); });
  flags.add("--failures", "N", "List the first N inputs that are over the bound", [this](const auto& text) {
    settings.failures = parse_integer(text, 0, accuracy::most_failures);
  });
  flags.add("--shard", "I/N|auto", "Do part I of N, counted from 0, for assay merge to join",
            [this](const auto& text) { read_shard(text, settings); });
}

void AccuracyFlags::check() const {
  std::vector<std::string> ways;
  if (settings.exhaustive) ways.emplace_back("--exhaustive");
  if (settings.samples > 0) ways.emplace_back("--samples");
  if (settings.effort > 0) ways.emplace_back("--effort");
  if (!settings.at.empty()) ways.emplace_back("--at");
  if (!settings.at.empty() && !(settings.range + settings.range_y).empty()) ways.emplace_back("a range");
  if (!settings.at.empty() && settings.finite) ways.emplace_back("--finite");
  if (ways.size() > 1) throw UsageError(ways[0] + " and " + ways[1] + " exclude each other");
}

}  // namespace assay::cli

#include <algorithm>

#include "cli/campaign.hpp"
#include "cli/tasks.hpp"
#include "harness/option_words.hpp"
#include "report/streams.hpp"

namespace assay::cli {
namespace {

// Each pattern is a part of a name, in any case, and must match something.
harness::Definitions select(const harness::Definitions& all, const std::vector<std::string>& patterns) {
  if (patterns.empty()) return all;
  const auto matches = [](const detail::Definition* benchmark, const std::string& pattern) {
    return harness::lower_case(benchmark->name).find(harness::lower_case(pattern)) != std::string::npos;
  };
  std::vector<std::string> names;
  harness::Definitions selected;
  for (const auto* benchmark : all) {
    names.push_back(benchmark->name);
    if (std::any_of(patterns.begin(), patterns.end(),
                    [&](const auto& pattern) { return matches(benchmark, pattern); })) {
      selected.push_back(benchmark);
    }
  }
  for (const auto& pattern : patterns) {
    if (std::none_of(selected.begin(), selected.end(),
                     [&](const auto* benchmark) { return matches(benchmark, pattern); })) {
      throw UsageError("--only: no benchmark matches " + harness::quoted(pattern) +
                       harness::suggestion(pattern, names));
    }
  }
  return selected;
}

}  // namespace

ExitCode bench(const Invocation& invocation) {
  suite::BenchmarkConfig config;
  std::vector<std::string> patterns;
  bool list = false;
  CommonFlags common;
  std::string defaults = "Keys of --set, with their defaults:";
  for (const auto& [key, value] : config.params()) defaults += "\n  " + key + "=" + value.to_string();

  harness::Flags flags("assay bench", "Runs the hardware benchmarks, and checks the result of each.",
                       defaults);
  flags.add_repeatable("--only", "A,B", "Only benchmarks with one of these in their name, in any case",
                       [&](const auto& text) {
                         for (const auto& pattern : harness::split_list(text)) patterns.push_back(pattern);
                       });
  flags.add_switch("--list", "Print the names in run order and exit", list);
  flags.add_repeatable("--set", "KEY=VALUE", "Change a size or a limit", [&](const auto& text) {
    const auto [key, value] = harness::split_assignment(text);
    config.set(key, value);
  });
  flags.add("--trials", "N", "Take exactly N samples", [&](const auto& text) {
    config.trials = static_cast<std::int64_t>(harness::parse_trials(text));
  });
  flags.add("--timer", "trace|events", "The timer (default: the trace where it works)",
            [&](const auto& text) { config.timer = harness::parse_timer(text); });
  common.declare(flags);
  if (!flags.parse(invocation.arguments)) return ExitCode::passed;
  config.validate();

  const harness::Definitions all = harness::registered();
  const harness::Definitions selected = all.empty() ? all : select(all, patterns);
  if (list) {
    if (all.empty()) throw Fatal(ExitCode::no_device, "there are no benchmarks: built without GPU support");
    for (const auto* benchmark : selected) report::print(benchmark->name + "\n");
    return ExitCode::passed;
  }

  Campaign campaign(invocation, common);
  const std::vector<DeviceInfo>& gpus = campaign.find_gpus();
  if (gpus.empty()) throw Fatal(ExitCode::no_device, "no usable GPU: " + campaign.no_gpu_reason());
  if (config.timer == Timer::trace) campaign.require_trace();
  Tasks tasks;
  add_benchmarks(tasks, selected, config, gpus);
  return campaign.run(tasks);
}

}  // namespace assay::cli

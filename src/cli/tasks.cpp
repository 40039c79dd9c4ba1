#include "cli/tasks.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.hpp"
#include "harness/plan.hpp"
#include "suite/check/node_tests.hpp"

namespace assay::cli {
namespace {

// A sweep reports progress several times a second.
constexpr double sweep_timeout_seconds = 120;
// A test that runs by the clock also stops to check its output and read the sensors.
constexpr double timeout_per_fixed_second = 1.25;

// Returns how long a benchmark lasts by the clock, or 0 if it has declared no duration.
double fixed_seconds_of(const detail::Definition& benchmark, const suite::BenchmarkConfig& config) {
  const Params keys = config.params();
  const Value* seconds = find(keys, benchmark.duration_key);
  return seconds != nullptr ? seconds->as<double>() : 0;
}

double weight_of(const accuracy::Function& function, const accuracy::Provider& provider) {
  const int input_bits =
      format_of(function.type).width * (function.family->arguments == accuracy::Arguments::x ? 1 : 2);
  if (input_bits < 32) return 0.01;
  if (!provider.on_gpu()) return 0.15;
  return input_bits == 32 ? 0.05 : 1.3;
}

std::string on_device(const DeviceInfo& gpu) {
  return gpu.index != 0 ? formatted(" on device {}", gpu.index) : "";
}

runner::Task task_for(const runner::Stage& stage, Record subject, const suite::BenchmarkConfig& config,
                      const DeviceInfo& gpu) {
  subject.device = gpu.index;
  const double timeout =
      static_cast<double>(config.timeout_seconds) + std::ceil(timeout_per_fixed_second * stage.fixed_seconds);
  Params settings = config.params();
  if (config.explain) settings.push_back({"explain", true});
  return {subject, settings, timeout};
}

runner::Stage empty_stage(const detail::Definition& benchmark, const suite::BenchmarkConfig& config) {
  runner::Stage stage{benchmark.name};
  stage.weight = std::max(benchmark.weight - fixed_seconds_of(benchmark, {}), 0.0);
  stage.fixed_seconds = fixed_seconds_of(benchmark, config);
  stage.needs_fresh_worker = benchmark.needs_fresh_process;
  stage.uses_other_cards = benchmark.uses_other_cards;
  return stage;
}

}  // namespace

void add_benchmarks(Stages& stages, const harness::Definitions& benchmarks,
                    const suite::BenchmarkConfig& config, const std::vector<DeviceInfo>& gpus) {
  const bool is_usual_work = suite::has_default_sizes(config) && config.trials == 0 && !config.explain;
  for (const auto& gpu : gpus) {
    const detail::Definition* latest = nullptr;
    for (const auto& planned : harness::plan(benchmarks)) {
      if (std::exchange(latest, planned.definition) != planned.definition) {
        runner::Stage& stage = stages.emplace_back(empty_stage(*latest, config));
        stage.title += on_device(gpu);
        if (is_usual_work) stage.timings_key = gpu.name + "\t" + latest->name;
      }
      stages.back().tasks.push_back(task_for(stages.back(), planned.subject(), config, gpu));
    }
  }
}

void add_soak(Stages& stages, std::int64_t seconds, const suite::BenchmarkConfig& config,
              const std::vector<DeviceInfo>& gpus) {
  runner::Stage& stage = stages.emplace_back(runner::Stage{"Soak", {}, 1, static_cast<double>(seconds)});
  stage.all_at_once = true;
  // The burn reports its progress, so its time-out need not grow with its length.
  for (const auto& gpu : gpus) {
    stage.tasks.push_back({suite::node_test_subject(suite::burn_name, gpu.index),
                           {{"seconds", seconds}, {"seed", static_cast<std::uint64_t>(config.seed)}},
                           static_cast<double>(config.timeout_seconds)});
  }
}

void add_accuracy_stages(Stages& stages, const std::vector<const accuracy::Function*>& functions,
                         const accuracy::Provider& provider, const accuracy::Settings& settings,
                         const std::vector<DeviceInfo>& gpus, const std::string& no_gpu_reason) {
  const std::string obstacle = why_it_cannot_run(provider, gpus, no_gpu_reason);
  const bool uses_gpus = provider.on_gpu() && obstacle.empty();
  for (std::size_t i = 0; i < (uses_gpus ? gpus.size() : 1); ++i) {
    runner::Stage& stage = stages.emplace_back();
    stage.title = "Accuracy of " + provider.name + (uses_gpus ? on_device(gpus[i]) : "");
    for (const auto* function : functions) {
      Record subject = accuracy::subject_for(*function, provider, settings);
      if (uses_gpus) subject.device = gpus[i].index;
      if (!obstacle.empty()) subject.status = Status::skipped;
      subject.message = obstacle;
      if (obstacle.empty()) stage.weight += weight_of(*function, provider);
      stage.tasks.push_back({subject, settings.params(), sweep_timeout_seconds});
    }
  }
}

std::string why_it_cannot_run(const accuracy::Provider& provider, const std::vector<DeviceInfo>& gpus,
                              const std::string& no_gpu_reason) {
  if (!provider.on_gpu()) return accuracy::why_it_cannot_run(provider, {});
  if (gpus.empty()) return "no usable GPU: " + no_gpu_reason;
  return accuracy::why_it_cannot_run(provider, gpus.front());
}

std::vector<const accuracy::Provider*> default_providers(const std::vector<DeviceInfo>& gpus) {
  if (gpus.empty()) return {&accuracy::provider_named("host-libm")};
  return {&accuracy::provider_named(gpus.front().backend + "-math"), &accuracy::provider_named("llvm-libm")};
}

}  // namespace assay::cli

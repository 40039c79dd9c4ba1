#include "cli/tasks.hpp"

#include "harness/plan.hpp"

namespace assay::cli {
namespace {

// A sweep reports progress several times a second.
constexpr double sweep_patience_seconds = 120;

}  // namespace

void add_benchmarks(Tasks& tasks, const harness::Definitions& benchmarks,
                    const suite::BenchmarkConfig& config, const std::vector<DeviceInfo>& gpus) {
  for (const auto& gpu : gpus) {
    for (const auto& planned : harness::plan(benchmarks)) {
      tasks.push_back({planned.subject(), config.params(), static_cast<double>(config.timeout_seconds)});
      tasks.back().subject.device = gpu.index;
    }
  }
}

void add_sweeps(Tasks& tasks, const std::vector<const accuracy::Function*>& functions,
                const accuracy::Provider& provider, const accuracy::SweepSettings& settings,
                const std::vector<DeviceInfo>& gpus, const std::string& no_gpu_reason) {
  const std::string obstacle = why_it_cannot_run(provider, gpus, no_gpu_reason);
  const bool uses_gpus = provider.on_gpu() && obstacle.empty();
  for (std::size_t i = 0; i < (uses_gpus ? gpus.size() : 1); ++i) {
    for (const auto* function : functions) {
      Record subject = accuracy::subject_for(*function, provider, settings);
      if (uses_gpus) subject.device = gpus[i].index;
      if (!obstacle.empty()) subject.status = Status::skipped;
      subject.message = obstacle;
      tasks.push_back({subject, accuracy::params_for(provider, settings), sweep_patience_seconds});
    }
  }
}

std::string why_it_cannot_run(const accuracy::Provider& provider, const std::vector<DeviceInfo>& gpus,
                              const std::string& no_gpu_reason) {
  if (provider.on_gpu() && gpus.empty()) return "no usable GPU: " + no_gpu_reason;
  if (provider.open) return "";
  return "it needs a " + provider.backend + " build of Assay, on that vendor's GPU";
}

const accuracy::Provider& default_provider(const std::vector<DeviceInfo>& gpus) {
  return accuracy::provider_named(gpus.empty() ? "host-libm" : gpus.front().backend + "-math");
}

}  // namespace assay::cli

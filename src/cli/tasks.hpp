// What the commands give the supervisor to do.
#pragma once

#include <string>
#include <vector>

#include "accuracy/providers/providers.hpp"
#include "harness/registry.hpp"
#include "run/stage.hpp"
#include "suite/config.hpp"

namespace assay::cli {

using Stages = std::vector<runner::Stage>;

inline constexpr std::int64_t longest_burn_seconds = 604'800;  // as for thermal_seconds

void add_benchmarks(Stages& stages, const harness::Definitions& benchmarks,
                    const suite::BenchmarkConfig& config, const std::vector<DeviceInfo>& gpus);

// The burn for this long, on all the cards at once.
void add_soak(Stages& stages, std::int64_t seconds, const suite::BenchmarkConfig& config,
              const std::vector<DeviceInfo>& gpus);

// A provider that cannot run on these GPUs gets skipped records.
void add_accuracy_stages(Stages& stages, const std::vector<const accuracy::Function*>& functions,
                         const accuracy::Provider& provider, const accuracy::Settings& settings,
                         const std::vector<DeviceInfo>& gpus, const std::string& no_gpu_reason);

// Returns why the provider cannot run here, or an empty string if it can.
std::string why_it_cannot_run(const accuracy::Provider& provider, const std::vector<DeviceInfo>& gpus,
                              const std::string& no_gpu_reason);

// The vendor's library and LLVM's, or the host's when there is no GPU.
std::vector<const accuracy::Provider*> default_providers(const std::vector<DeviceInfo>& gpus);

}  // namespace assay::cli

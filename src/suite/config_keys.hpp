// What the commands need to know of the configuration's keys.
#pragma once

#include <string>

#include "assay/device_info.hpp"
#include "suite/config.hpp"

namespace assay::suite {

// A TOML file with every key, each under a line that says what it is.
std::string toml_of(const BenchmarkConfig& config);

// Whether the benchmarks do their usual work, so that their rates and durations compare with other runs'.
bool has_default_sizes(const BenchmarkConfig& config);

// Throws a UsageError for a block size that the card cannot launch.
void require_launchable(const BenchmarkConfig& config, const DeviceInfo& device);

}  // namespace assay::suite

#pragma once

#include <string>

#include "suite/config.hpp"

namespace assay::cli {

// Sets the keys that a TOML file has. Throws a UsageError that names the file, and the line if there is one.
void read_config_file(const std::string& path, suite::BenchmarkConfig& config);

}  // namespace assay::cli

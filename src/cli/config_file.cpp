#include "cli/config_file.hpp"

#include "analysis/policy/toml_file.hpp"
#include "base/errors.hpp"

namespace assay::cli {

void read_config_file(const std::string& path, suite::BenchmarkConfig& config) {
  analysis::read_toml_file(path, [&](const analysis::TomlEntry& entry) {
    if (!entry.table.empty())
      throw UsageError("unknown table '" + entry.table + "': every key belongs at the top level");
    config.set(entry.key, entry.only());
  });
}

}  // namespace assay::cli

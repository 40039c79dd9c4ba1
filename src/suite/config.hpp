#pragma once

#include <cstdint>
#include <string>

#include "assay/device_info.hpp"
#include "assay/options.hpp"
#include "assay/value.hpp"

namespace assay::suite {

// The suite's defaults. Edit them here, or give `--set key=value`. A size of 0 is chosen to suit the device.
struct BenchmarkConfig {
  std::int64_t trials = 0;  // 0 samples until the median is known
  std::int64_t seed = 42;
  std::int64_t timeout_seconds = 120;  // for one measurement
  std::int64_t min_block_size = 64;
  std::int64_t max_block_size = 1024;
  std::int64_t memory_bytes = 0;  // of each array in the DRAM tests
  std::int64_t matrix_size = 4096;
  std::int64_t width = 1920;
  std::int64_t height = 1080;
  std::int64_t triangles = 10'000;
  std::int64_t triangle_pixels = 1000;
  std::int64_t scene_objects = 0;       // spheres, lights, patches ...
  std::int64_t elements = 0;            // of the algorithms: keys, particles, vertices, cells ...
  std::int64_t occupancy_elements = 0;  // of the occupancy and scheduling tests
  std::int64_t transfer_bytes = 0;      // of the largest copy between the host and a card
  std::int64_t thermal_seconds = 6;
  std::int64_t power_seconds = 4;
  std::int64_t gemm_seconds = 1;
  Timer timer = Timer::automatic;
  bool explain = false;  // a flag, and no key

  // Both throw a UsageError that names the key. `validate` looks at keys that limit each other.
  void set(const std::string& key, const std::string& value);
  void validate() const;

  // Returns every key with its value, in a form that `set` accepts.
  Params params() const;
  Options options() const;
};

// Returns the configuration that the benchmarks read. The worker sets it before each case.
BenchmarkConfig& config();

// A TOML file with every key, each under a line that says what it is.
std::string toml_of(const BenchmarkConfig& config);

// Whether the benchmarks do their usual work, so that their rates and durations compare with other runs'.
bool has_default_sizes(const BenchmarkConfig& config);

// Throws a UsageError for a block size that the card cannot launch.
void require_launchable(const BenchmarkConfig& config, const DeviceInfo& device);

}  // namespace assay::suite

#include "suite/config.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "harness/flags.hpp"

namespace assay::suite {
namespace {

enum class Role : bool { size, other };

struct Key {
  const char* name;
  std::int64_t BenchmarkConfig::* member;
  Role role;
  const char* meaning;
  std::int64_t least;
  std::int64_t most;
  std::int64_t step = 1;
};

// clang-format off
constexpr std::array<Key, 18> keys = {{
    {"trials", &BenchmarkConfig::trials, Role::other,
     "Samples of each case; 0 stops when the median is known", 0, harness::most_trials},
    {"seed", &BenchmarkConfig::seed, Role::other,
     "Seeds every input", 0, std::numeric_limits<std::int64_t>::max()},
    {"timeout_seconds", &BenchmarkConfig::timeout_seconds, Role::other,
     "For one measurement and its set-up, on top of any length that a key below gives it", 1, 1'000'000},
    {"min_block_size", &BenchmarkConfig::min_block_size, Role::size,
     "The smallest block that tuning tries, a multiple of 32", 32, 1024, 32},
    {"max_block_size", &BenchmarkConfig::max_block_size, Role::size,
     "The largest block that tuning tries, a multiple of 32", 32, 1024, 32},
    {"memory_bytes", &BenchmarkConfig::memory_bytes, Role::size,
     "Of each array in the DRAM tests; 0 suits the card", 0, std::int64_t{1} << 35U, 16},
    {"matrix_size", &BenchmarkConfig::matrix_size, Role::size,
     "The side of a matrix, a multiple of 256", 256, 32768, 256},
    {"width", &BenchmarkConfig::width, Role::size,
     "Of the picture, in pixels", 1, 8192},
    {"height", &BenchmarkConfig::height, Role::size,
     "Of the picture, in pixels", 1, 8192},
    {"triangles", &BenchmarkConfig::triangles, Role::size,
     "In the rasteriser's scene", 1, 10'000'000},
    {"triangle_pixels", &BenchmarkConfig::triangle_pixels, Role::size,
     "Their mean area", 1, 100'000},
    {"scene_objects", &BenchmarkConfig::scene_objects, Role::size,
     "Spheres, lights, patches and the like; 0 suits the card", 0, 1'000'000},
    {"elements", &BenchmarkConfig::elements, Role::size,
     "Keys, particles, vertices, cells and the like; 0 suits the card", 0, std::int64_t{1} << 30U},
    {"occupancy_elements", &BenchmarkConfig::occupancy_elements, Role::size,
     "Of the occupancy and scheduling tests; 0 suits the card", 0, std::int64_t{1} << 30U},
    {"transfer_bytes", &BenchmarkConfig::transfer_bytes, Role::size,
     "Of the largest copy between the host and a card; 0 suits the card", 0, std::int64_t{1} << 32U, 16},
    {"thermal_seconds", &BenchmarkConfig::thermal_seconds, Role::other,
     "How long SMUtilisation loads the card", 1, 604'800},
    {"power_seconds", &BenchmarkConfig::power_seconds, Role::other,
     "How long PowerEfficiency runs", 1, 604'800},
    {"gemm_seconds", &BenchmarkConfig::gemm_seconds, Role::other,
     "How long SustainedGEMM loads the card", 1, 604'800},
}};
constexpr std::array<const char*, 3> timers = {"auto", "trace", "events"};
// clang-format on

std::int64_t parse(const Key& key, const std::string& text) {
  const std::int64_t value = parse_integer(text, key.least, key.most);
  if (value % key.step != 0) throw UsageError(formatted("{} is not a multiple of {}", value, key.step));
  return value;
}

}  // namespace

void BenchmarkConfig::set(const std::string& key, const std::string& value) {
  std::vector<std::string> names = {"timer"};
  try {
    if (key == "timer") {
      timer = harness::parse_timer(value);
      return;
    }
    for (const auto& known : keys) {
      if (key == known.name) {
        this->*known.member = parse(known, value);
        return;
      }
      names.emplace_back(known.name);
    }
  } catch (const UsageError& error) {
    throw UsageError(key + ": " + error.what());
  }
  throw UsageError("unknown key " + in_quotes(key) + suggestion(key, names));
}

void BenchmarkConfig::validate() const {
  if (min_block_size > max_block_size) {
    throw UsageError(
        formatted("min_block_size, {}, is above max_block_size, {}", min_block_size, max_block_size));
  }
}

Params BenchmarkConfig::params() const {
  Params params;
  for (const auto& key : keys) params.push_back({key.name, this->*key.member});
  params.push_back({"timer", timers.at(static_cast<std::size_t>(timer))});
  return params;
}

Options BenchmarkConfig::options() const {
  Options options;
  options.trials = trials;
  options.seed = seed;
  options.timer = timer;
  options.explain = explain;
  options.every_point = true;  // a report draws the curves, and a wrong point shows a faulty card
  return options;
}

std::string toml_of(const BenchmarkConfig& config) {
  std::string text =
      "# For `assay bench --config` and `cubench --config`. A size may be text, such as \"4GiB\".\n";
  for (const auto& key : keys)
    text += formatted("\n# {}\n{} = {}\n", key.meaning, key.name, config.*key.member);
  return text + formatted("\n# One of {}\ntimer = \"{}\"\n", joined(timers, ", "),
                          timers.at(static_cast<std::size_t>(config.timer)));
}

bool has_default_sizes(const BenchmarkConfig& config) {
  const BenchmarkConfig defaults;
  return std::all_of(keys.begin(), keys.end(), [&](const Key& key) {
    return key.role != Role::size || config.*key.member == defaults.*key.member;
  });
}

void require_launchable(const BenchmarkConfig& config, const DeviceInfo& device) {
  const auto require = [&](const char* key, std::int64_t size) {
    if (size <= device.max_threads_per_block) return;
    throw UsageError(formatted("{}: device {} ({}) cannot launch a block of {} threads; its limit is {}", key,
                               device.index, device.name, size, device.max_threads_per_block));
  };
  require("min_block_size", config.min_block_size);
  // The default means the largest block that the card can launch.
  if (config.max_block_size != BenchmarkConfig().max_block_size)
    require("max_block_size", config.max_block_size);
}

BenchmarkConfig& config() {
  static BenchmarkConfig current;
  return current;
}

}  // namespace assay::suite

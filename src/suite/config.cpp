#include "suite/config.hpp"

#include <array>
#include <limits>

#include "harness/option_words.hpp"
#include "result/exit_code.hpp"
#include "result/text.hpp"

namespace assay::suite {
namespace {

struct Key {
  const char* name;
  std::int64_t BenchmarkConfig::* member;
  std::int64_t least;
  std::int64_t most;
  std::int64_t step = 1;
};

// clang-format off
constexpr std::array<Key, 17> keys = {{
    {"trials",          &BenchmarkConfig::trials,            0, harness::most_trials},
    {"seed",            &BenchmarkConfig::seed,              0, std::numeric_limits<std::int64_t>::max()},
    {"timeout_seconds", &BenchmarkConfig::timeout_seconds,   1, 1'000'000},
    {"min_block_size",  &BenchmarkConfig::min_block_size,   32, 1024, 32},
    {"max_block_size",  &BenchmarkConfig::max_block_size,   32, 1024, 32},
    {"memory_bytes",    &BenchmarkConfig::memory_bytes,      0, std::int64_t{1} << 35U, 16},
    {"matrix_size",     &BenchmarkConfig::matrix_size,     256, 32768, 256},
    {"width",           &BenchmarkConfig::width,             1, 8192},
    {"height",          &BenchmarkConfig::height,            1, 8192},
    {"triangles",       &BenchmarkConfig::triangles,         1, 10'000'000},
    {"triangle_pixels", &BenchmarkConfig::triangle_pixels,   1, 100'000},
    {"scene_objects",   &BenchmarkConfig::scene_objects,     0, 1'000'000},
    {"elements",        &BenchmarkConfig::elements,          0, std::int64_t{1} << 30U},
    {"occupancy_elements", &BenchmarkConfig::occupancy_elements, 0, std::int64_t{1} << 30U},
    {"transfer_bytes",  &BenchmarkConfig::transfer_bytes,    0, std::int64_t{1} << 32U, 16},
    {"thermal_seconds", &BenchmarkConfig::thermal_seconds,   1, 604'800},
    {"power_seconds",   &BenchmarkConfig::power_seconds,     1, 604'800},
}};
// clang-format on

std::int64_t parse(const Key& key, const std::string& text) {
  const std::int64_t value = harness::parse_integer(text, key.least, key.most);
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
  throw UsageError("unknown key " + harness::quoted(key) + harness::suggestion(key, names));
}

void BenchmarkConfig::validate() const {
  if (min_block_size > max_block_size) {
    throw UsageError(
        formatted("min_block_size, {}, is above max_block_size, {}", min_block_size, max_block_size));
  }
}

Params BenchmarkConfig::params() const {
  constexpr std::array<const char*, 3> timers = {"auto", "trace", "events"};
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
  return options;
}

BenchmarkConfig& config() {
  static BenchmarkConfig current;
  return current;
}

}  // namespace assay::suite

#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "gpu/sensors.hpp"
#include "primbench/batches.hpp"
#include "primbench/build.hpp"
#include "primbench/command_line.hpp"
#include "primbench/failure.hpp"
#include "primbench/selection.hpp"

namespace primbench::detail {

// What the outputs say of a run before it has a row.
struct RunContext {
  const Request& request;
  const Selection& selection;
  const build& compiled;
  // These are empty in a dry run with no GPU.
  assay::DeviceInfo device;
  std::string driver_version;
  std::string runtime_version;
  std::optional<assay::gpu::Sensors::Description> sensors;
};

// One specialization's result.
struct Row {
  Specialization subject;
  std::size_t items = 0;  // in one call
  double bytes = 0;       // in one call
  int checked_calls = 0;  // how often the test ran and passed
  Batches batches;
  assay::Record record;  // from the pipeline

  double bytes_per_second() const { return rate_of(bytes); }
  double items_per_second() const { return rate_of(static_cast<double>(items)); }
  double rate_of(double amount) const {
    return batches.seconds_per_call > 0 ? amount / batches.seconds_per_call : 0;
  }
};

struct Totals {
  std::size_t rows = 0;
  std::size_t checked = 0;
  std::size_t undecided = 0;
  std::size_t noise_timeouts = 0;
  double host_seconds = 0;
  double gpu_seconds = 0;
  bool complete = false;
  std::optional<Failure> failure;

  void add(const Row& row) {
    ++rows;
    checked += row.checked_calls > 0 ? 1 : 0;
    undecided += row.record.undecided ? 1 : 0;
    noise_timeouts += row.batches.noise_timeout ? 1 : 0;
    host_seconds += row.batches.host_seconds;
    gpu_seconds += row.batches.gpu_seconds;
  }
};

}  // namespace primbench::detail

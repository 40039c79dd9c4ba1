#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "assay/case.hpp"
#include "assay/stream.hpp"

namespace assay {

// `automatic` is the trace, unless it is unavailable or slows the kernel by more than events add.
enum class Timer : std::uint8_t { automatic, trace, events };

struct Options {
  std::optional<int> device;     // the current one if empty
  std::optional<Stream> stream;  // one of Assay's own if empty
  Timer timer = Timer::automatic;
  std::optional<Cache> cache;  // as the benchmark says if empty, and otherwise cold
  bool graph = false;
  bool profile = false;  // one checked, untimed call inside a profiler range
  std::uint64_t seed = 42;
  std::size_t trials = 0;    // 0 samples until the median is known to `precision`, for at most `max_seconds`
  double precision = 0.005;  // half the width of the median's 95% interval, as a fraction of it
  double max_seconds = 0.5;
};

}  // namespace assay

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "assay/case.hpp"
#include "assay/stream.hpp"

namespace assay {

// Which instrument times a call. `automatic` takes the trace, unless that is unavailable, misses some of the
// work, or slows it by more than events do.
enum class Timer : std::uint8_t { automatic, trace, events };

// How a case is measured. The defaults are those of the ready main.
struct Options {
  // The GPU to use. By default it is the current one.
  std::optional<int> device;
  // The stream to time on. By default Assay makes one.
  std::optional<Stream> stream;
  Timer timer = Timer::automatic;
  // This overrides the benchmark's own choice, which is cold by default.
  std::optional<Cache> cache;
  // Captures the call in a graph, and times its replays.
  bool graph = false;
  // Makes one checked call inside a profiler range, and times nothing.
  bool profile = false;
  // Seeds the random inputs.
  std::uint64_t seed = 42;
  // Takes exactly this many samples. With 0, sampling goes on until `precision` or `max_seconds` is reached.
  std::size_t trials = 0;
  // Sampling stops when half the width of the median's 95% interval is this fraction of the median.
  double precision = 0.005;
  // Sampling stops after this long, even if the median is not yet that well known.
  double max_seconds = 0.5;
  // Also calls the work in a loop for this long, and records its time and energy there.
  double sustained_seconds = 0;
  // Measures every tuning point in full and by itself, and lets any point that fails fail its case.
  bool every_point = false;
  // Also finds out why the call takes as long as it does, in further calls that are not timed.
  bool explain = false;
};

}  // namespace assay

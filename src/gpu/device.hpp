// All that the timing engine knows of a GPU. Nothing here names a vendor, so tests can put a fake behind it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <vector>

#include "assay/device_info.hpp"
#include "assay/record.hpp"
#include "assay/stream.hpp"
#include "gpu/region.hpp"
#include "gpu/sensors.hpp"
#include "number/noisy_comparison.hpp"

namespace assay {
struct DrawnArray;
}

namespace assay::gpu {

// A call to the runtime failed.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Something optional is missing here, and the message says why.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Every operation is ordered on the device's stream. Those that return something, and copies to and from the
// host, wait for it.
class Memory {
 public:
  virtual ~Memory() = default;

  virtual std::size_t free_bytes() = 0;
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* address) noexcept = 0;
  virtual void upload(void* destination, const void* source, std::size_t bytes) = 0;
  virtual void download(void* destination, const void* source, std::size_t bytes) = 0;
  virtual void copy(void* destination, const void* source, std::size_t bytes) = 0;
  virtual void fill(void* destination, std::uint8_t byte, std::size_t bytes) = 0;
  virtual void fill_random(const RandomFill& fill) = 0;
  virtual void fill_random(const DrawnArray& array) = 0;
  virtual void fill_pattern(const Pattern& pattern) = 0;
  virtual ArrayComparison compare(const ArrayPair& pair) = 0;
  virtual NoisyComparison compare(const NoisyArrays& arrays) = 0;
  virtual std::vector<Digest> digest(const std::vector<Region>& regions) = 0;

  // Where another allocator in the process may hold the card's free memory, this borrows from it. It returns
  // null if it has none either. Borrowed memory must outlast the device.
  std::function<void*(std::size_t bytes)> borrow;
};

// A kernel, copy, fill or prefetch that ran, on any stream.
struct Operation {
  std::uint64_t issue_order = 0;  // shared by the nodes of one graph launch
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  bool is_mark = false;
  std::optional<Kernel> kernel;
  bool is_engines = false;  // one of the engine's own kernels, such as the flush
  // The trace's own numbers, which mean something only beside those of another operation.
  std::int64_t device = -1;
  std::int64_t stream = -1;
  bool is_in_graph = false;
  // All that the trace knows of a prefetch is how long the host waited for it. It is given the marks' stream.
  double prefetch_microseconds = 0;

  bool has_times() const { return start_ns != 0 && end_ns != 0; }
};

// The gaps seen by a kernel that only watches the clock. The GPU stops it when another process gets its turn.
struct Preemptions {
  double running_microseconds = 0;
  double lost_microseconds = 0;
  double count = 0;
};

// Records every operation for as long as it exists.
class Trace {
 public:
  virtual ~Trace() = default;

  virtual void mark() = 0;
  // Returns the operations since the last call, in any order. The device must be idle.
  virtual std::vector<Operation> take() = 0;
};

// Keeps the program's other threads from starting new work until the result is destroyed.
using PauseThreads = std::function<std::shared_ptr<void>()>;

// Starts to record the device's operations. Throws Unavailable.
std::unique_ptr<Trace> start_trace(const DeviceInfo& device, Stream stream, const PauseThreads& pause);

class Events {
 public:
  virtual ~Events() = default;

  virtual void mark() = 0;
  // Microseconds from the first mark to the second, the third to the fourth, and so on. The device must be
  // idle.
  virtual std::vector<double> take() = 0;
};

enum class Streams : std::uint8_t { own, all };

class Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceInfo& info() const = 0;
  virtual Stream stream() const = 0;
  virtual Memory& memory() = 0;
  // Returns null if the card's sensors cannot be read.
  virtual Sensors* sensors() = 0;
  // Makes `sensors` return null from now on.
  virtual void ignore_sensors() = 0;

  // Reads the host's steady clock.
  virtual double seconds() = 0;
  virtual void sleep(double seconds) = 0;

  // Both throw if a launch has failed.
  virtual void synchronize() = 0;
  virtual void synchronize_stream() = 0;
  // False once a fault has made the context useless to this process.
  virtual bool usable() noexcept = 0;

  // Blocks streams until `release`. The hold lets go by itself if `keep_holding` is not called for this long.
  // Under HIP, and before the driver of CUDA 12.5, copies on other streams get past it.
  virtual void hold(double patience_seconds, Streams streams) = 0;
  // Restarts the hold's patience. Returns false if the hold has already let go.
  virtual bool keep_holding() = 0;
  virtual void release() noexcept = 0;

  // Evicts everything from the cache, by reading twice its size.
  virtual void flush_cache() = 0;
  // Makes `flush_cache` use this size in place of the one that the runtime reports.
  virtual void set_cache_size(std::size_t bytes) = 0;
  // Whether something has asked the L2 cache to keep lines through a flush.
  virtual bool cache_is_pinned() = 0;
  virtual void unpin_cache() = 0;

  virtual void launch_empty_kernel() = 0;
  // Keeps every multiprocessor busy for about a millisecond, and returns the clock in MHz.
  virtual double load_and_read_clock() = 0;
  // Runs a kernel that watches the clock, until it has had the GPU for this long.
  virtual Preemptions watch_preemptions(double microseconds) = 0;
  // Returns whether kernels that need nearly every thread of the GPU had to wait for other work just now. It
  // holds the stream for a moment, so launches must not block.
  virtual bool is_shared() = 0;

  // Throws Unavailable.
  virtual std::unique_ptr<Trace> start_trace() = 0;
  virtual std::unique_ptr<Events> start_events() = 0;

  // Returns a function that replays, as one graph, what `call` puts on the stream.
  virtual std::function<void()> capture(const std::function<void()>& call) = 0;
  // Tells a profiler that is attached which work to look at.
  virtual void set_profiled(bool on) = 0;

  // Only an interpreter can pause its threads. The trace uses this where it cannot hold them up itself.
  PauseThreads pause_threads = [] { return nullptr; };
};

}  // namespace assay::gpu

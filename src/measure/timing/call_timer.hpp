#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "assay/options.hpp"
#include "assay/record.hpp"
#include "gpu/device.hpp"
#include "measure/timing/session.hpp"

namespace assay::measure {

// Holds the stream while it exists, so that queued work then runs back to back with the host out of the way.
class Hold {
 public:
  // A hold lets go by itself after this long. A busy host has time enough, and a call that blocks is noticed
  // within a second.
  static constexpr double patience_seconds = 0.1;

  explicit Hold(gpu::Device& device, gpu::Streams streams = gpu::Streams::own,
                double patience = patience_seconds)
      : device_(device) {
    device_.hold(patience, streams);
  }
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold() { device_.release(); }

  // Returns false if the hold has let go by itself. Otherwise it renews the hold.
  bool intact() { return device_.keep_holding(); }

 private:
  gpu::Device& device_;
};

struct TimedCall {
  std::optional<double> microseconds;  // empty if the timer saw no work
  // From the mark before the call to the mark after it. This includes work on the stream that the trace does
  // not list, and any time for which the stream waited for the host. It is 0 where the timer has no marks.
  double bracket_microseconds = 0;
  bool has_copies = false;   // or fills, which another engine of the card may do
  bool lacks_times = false;  // the trace lists some of its work without times
  // Whether another thread's work ran beside it, or was counted as part of it. Only the trace can tell.
  std::optional<bool> is_crowded = std::nullopt;
};

struct TimedCalls {
  std::vector<TimedCall> calls;
  std::size_t doubtful = 0;          // calls too short for the timer to know whether they launched anything
  bool is_lost = false;              // the trace lacks some marks, so there are no calls
  bool is_unfinished = false;        // a call's work was still running on another GPU when this one was idle
  bool call_escaped = false;         // a call's work was not ordered with the stream
  bool lists_other_streams = false;  // the trace has work on them, whether a call's or another thread's
  std::size_t most_operations = 0;   // in one call; 0 where the timer cannot tell
  std::vector<Kernel> kernels;       // of that call
};

// Times the calls that are made between `begin` and `end`.
class CallTimer {
 public:
  virtual ~CallTimer() = default;

  virtual const char* name() const = 0;
  virtual void begin() = 0;
  virtual void end() = 0;
  // Runs an action whose GPU work is the benchmark's own and no part of a call, such as a reset.
  virtual void untimed(const std::function<void()>& action) { action(); }
  // Returns the calls that were timed since the last `collect`. The device must be idle.
  virtual TimedCalls collect() = 0;
  // Whether the timer is blind to work on other streams, so that its user must look for it.
  virtual bool sees_only_the_stream() const = 0;
};

// Times from the start of a call's first operation to the end of its last, on any stream. Throws
// gpu::Unavailable.
std::unique_ptr<CallTimer> make_trace_timer(gpu::Device& device);

// The one timer of a measurement. Each kind adds its own overhead, so workloads that are compared share it.
class SharedTimer {
 public:
  SharedTimer(Session& session, Timer asked) : session_(session), asked_(asked) {}

  // Throws gpu::Unavailable if the trace was asked for by name and cannot be had.
  void start(bool on_host_clock);
  CallTimer* operator->() const { return timer_.get(); }

  // Falls back or throws as `start` does.
  void use_trace();
  void use_events();
  void replace_lost_trace();
  // Empty unless events stand in for a trace that failed.
  const std::string& why_no_trace() const { return why_no_trace_; }

 private:
  Session& session_;
  Timer asked_;
  std::unique_ptr<CallTimer> timer_;
  std::string why_no_trace_;
};

}  // namespace assay::measure

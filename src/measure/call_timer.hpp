#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "assay/record.hpp"
#include "gpu/device.hpp"

namespace assay::measure {

struct TimedCalls {
  std::vector<std::optional<double>> microseconds;  // empty for a call that launched nothing
  std::size_t doubtful = 0;         // calls too short for the timer to know whether they launched anything
  std::size_t untimed = 0;          // operations that the trace lists with no times
  bool call_escaped = false;        // a call's work was not ordered with the stream
  bool reset_escaped = false;       // nor was work between the calls
  std::size_t most_operations = 0;  // in one call; 0 where the timer cannot tell
  std::vector<Kernel> kernels;      // of that call
};

// Times the calls that are made between `begin` and `end`.
class CallTimer {
 public:
  virtual ~CallTimer() = default;

  virtual const char* name() const = 0;
  virtual void begin() = 0;
  virtual void end() = 0;
  // Those since the last time. The device must be idle.
  virtual TimedCalls collect() = 0;
  // Whether the timer is blind to work on other streams, so that its user must look for it.
  virtual bool sees_only_the_stream() const = 0;
};

// From the start of a call's first operation to the end of its last, on any stream. Throws gpu::Unavailable.
std::unique_ptr<CallTimer> make_trace_timer(gpu::Device& device);

// From an event before the call to one after it. Nothing is subtracted.
std::unique_ptr<CallTimer> make_event_timer(gpu::Device& device, bool can_hold);

// From an idle device until the call returns, on the host's clock.
std::unique_ptr<CallTimer> make_host_timer(gpu::Device& device);

}  // namespace assay::measure

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "assay/options.hpp"
#include "measure/call_timer.hpp"
#include "measure/conditions.hpp"
#include "measure/session.hpp"

namespace assay::measure {

struct Workload {
  std::function<void()> call;
  std::function<void()> reset = [] {};
  Cache cache = Cache::cold;
  // Set it unless the reset only queues work on the stream. It is then finished before each call is queued.
  bool reset_blocks = false;
  bool on_host_clock = false;
  bool call_synchronizes = false;  // this only saves finding out
};

// Makes timed calls, each after a reset and a flush, and finds the pacing that the workload allows. It knows
// nothing of when to stop. The workload must have run once already.
class Sampler {
 public:
  // Makes a few calls to choose the timer. Throws gpu::Unavailable if the one that is asked for by name is.
  Sampler(Session& session, Workload workload, Timer timer);

  // Microseconds, for those of the calls that launched anything. Throws if a long run of them does not.
  std::vector<double> take(std::size_t calls);

  // Of the first call; 0 if it launched nothing.
  double rough_microseconds() const { return rough_microseconds_; }
  const char* timer_name() const { return timer_->name(); }
  const std::vector<Kernel>& kernels() const { return kernels_; }
  const Conditions& conditions() const { return conditions_; }
  std::vector<std::string> warnings() const;

 private:
  // From the truest to the most tolerant.
  enum class Pacing : std::uint8_t {
    queued,      // many calls under one hold
    one_by_one,  // a hold for each call, after its reset has finished
    unheld,      // for a call that waits for the device
    fenced,      // the device is idle before and after each call, which uses other streams
  };

  void start_gpu_timer(Timer timer);
  void use_events();
  void avoid_trace_overhead();
  bool launches_block();
  bool leaves_work_on_other_streams();
  void count_call(bool launched);
  std::size_t largest_group() const;
  bool run_queued(std::size_t calls);
  bool run_alone();
  void flush();
  void timed_call();
  void fall_back(Pacing pacing);
  bool accept(bool hold_lasted, const TimedCalls& timed);

  Session& session_;
  gpu::Device& device_;
  Workload workload_;
  Conditions conditions_;
  std::unique_ptr<CallTimer> timer_;
  std::string why_no_trace_;
  Pacing pacing_ = Pacing::queued;
  double rough_microseconds_ = 0;
  bool cache_pinned_ = false;
  bool hold_just_expired_ = false;
  std::size_t most_operations_ = 0;
  std::vector<Kernel> kernels_;
  std::size_t calls_ = 0;
  std::size_t empty_calls_ = 0;
  std::size_t doubtful_calls_ = 0;
  std::size_t untimed_operations_ = 0;
  std::size_t empty_calls_in_a_row_ = 0;
};

}  // namespace assay::measure

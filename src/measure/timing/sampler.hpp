#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "measure/timing/call_timer.hpp"
#include "measure/timing/conditions.hpp"
#include "measure/timing/neighbours.hpp"
#include "measure/timing/session.hpp"

namespace assay::measure {

// The times of calls, in microseconds.
using Samples = std::vector<double>;

struct Workload {
  std::function<void()> call;
  std::function<void()> reset = [] {};
  Cache cache = Cache::cold;
  // Set it unless the reset only queues work on the stream. It is then finished before each call is queued.
  bool reset_blocks = false;
  bool on_host_clock = false;
  // The call waits for its work. It may then do all of it on the host, and is timed nonetheless.
  bool call_synchronizes = false;
  bool is_judged_by_its_mean = false;  // a few delayed calls then disturb the time
  bool may_use_other_streams = true;   // false saves the call that finds out
};

// Makes timed calls, each after a reset and a flush, and finds the pacing that the workload allows. It knows
// nothing of when to stop. The workload must have run once already.
class Sampler {
 public:
  // The timer must be started after this, and before any other method is called.
  Sampler(Session& session, Workload workload, SharedTimer& timer);

  // Makes a call that is not kept, which pays for setting up the timer and finding the pacing.
  void make_first_call();
  // Changes to events if the trace misses some of this workload, or slows it.
  void leave_trace_if_unfit();
  // A kernel's loads can ask L2 to keep their lines through a flush (evict_last), and no query shows that.
  bool may_gain_from_pinned_lines() const;
  // Returns whether such lines make calls as quick as `usual_microseconds`. It may make a few calls.
  bool gains_from_pinned_lines(double usual_microseconds);
  void unpin_before_each_call();

  // Returns the times of the calls that launched anything. Throws if a long run of them launches nothing.
  Samples take(std::size_t calls);
  // The same for calls that are not reported, so that they say nothing about disturbances.
  Samples trial_times(std::size_t calls);

  // From now on `preparation` runs before each call's reset, unless it is null, and the cache is as given.
  void prepare_calls(std::function<void()> preparation, Cache cache);
  // Runs GPU work between two `take`s, which would otherwise pass for another thread's.
  void untimed(const std::function<void()>& action) { timer_->untimed(action); }

  const Workload& workload() const { return workload_; }
  // The time of the first call, or 0 if it launched nothing.
  double rough_microseconds() const { return rough_microseconds_; }
  // The host's median time in a call. A call that waits for the device has none, since the wait would count.
  std::optional<double> host_microseconds() const;
  const char* timer_name() const { return timer_->name(); }
  const std::vector<Kernel>& kernels() const { return kernels_; }
  const Conditions& conditions() const { return conditions_; }
  // Whether one call may be queued right behind another.
  bool queues_calls() const { return pacing_ == Pacing::queued; }
  bool uses_other_streams() const { return pacing_ == Pacing::fenced; }
  bool disturbed() const { return neighbours_.disturbance().has_value(); }
  // Whether some work was beyond every timer's sight, so that the time may be too low.
  bool misses_work() const { return has_unfinished_work_; }
  std::vector<Warning> warnings() const;

 private:
  // How calls are issued. The first is the most accurate, and each later one copes with more kinds of call.
  enum class Pacing : std::uint8_t {
    queued,      // many calls under one hold
    one_by_one,  // a hold for each call, after its reset has finished
    unheld,      // for a call that waits for the device
    fenced,      // the device is idle before and after each call, which uses other streams
  };

  struct Sample {
    double microseconds;
    std::optional<bool> is_crowded;
    double host_microseconds;
  };

  void take_rough_time();
  void look_for_other_streams();
  void avoid_trace_blind_spots();
  void avoid_trace_overhead();
  bool launches_block();
  bool meets_other_work();
  std::vector<Sample> run_calls(std::size_t calls);
  std::optional<double> whole_time(const TimedCall& call, double host_microseconds);
  std::optional<bool> note_crowding(const TimedCall& call, double time);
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
  SharedTimer& timer_;
  std::function<void()> preparation_;
  Conditions conditions_;
  Neighbours neighbours_;
  Pacing pacing_ = Pacing::queued;
  double rough_microseconds_ = 0;
  bool cache_pinned_ = false;  // by a setting of the stream or device
  bool unpins_ = false;
  bool hold_just_expired_ = false;
  std::size_t most_operations_ = 0;
  std::vector<Kernel> kernels_;
  std::size_t calls_ = 0;
  std::size_t empty_calls_ = 0;
  std::size_t doubtful_calls_ = 0;
  std::size_t calls_with_unseen_work_ = 0;
  bool has_unfinished_work_ = false;
  bool has_met_a_thread_ = false;
  bool has_unlisted_stream_ = false;  // work outlasts the stream, and the trace has shown none on any other
  Samples host_microseconds_;         // how long each call of the group took to return
  Samples host_samples_;              // the same, for every call that was kept
  std::size_t empty_calls_in_a_row_ = 0;
};

}  // namespace assay::measure

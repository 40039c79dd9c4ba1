#include "measure/timing/sampler.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/os/signals.hpp"
#include "base/text.hpp"
#include "measure/timing/call_timer.hpp"
#include "measure/timing/other_streams.hpp"
#include "measure/timing/statistics.hpp"

namespace assay::measure {
namespace {

// The driver's queue takes about a thousand operations, and blocks the host when it is full.
constexpr std::size_t most_queued_operations = 640;
constexpr std::size_t operations_around_a_call = 6;
constexpr std::size_t empty_calls_that_prove_it = 128;

constexpr double most_trace_us_per_block = 0.1;
constexpr double most_trace_us_per_operation = 0.4;
constexpr double events_overhead_us = 3;
constexpr double negligible = 0.005;

// How far the marks around a call may lie from the work that the trace lists, before that shows other work.
constexpr double held_slack_us = 10;
constexpr double held_slack_around_copies_us = 30;
constexpr double fenced_slack_us = 40;  // on top of the host's time in the call
constexpr double unheld_slack_us = 100;
constexpr double slack_share = 0.02;
constexpr double longest_stand_in_us = 500;
constexpr double longest_flush_us = 200;

// Only a few megabytes can be pinned, which a long call hardly notices.
constexpr double longest_call_that_pinning_speeds_up_us = 5000;
constexpr int pairs_that_prove_pinning = 5;

double blocks_in(const std::vector<Kernel>& kernels) {
  double blocks = 0;
  for (const auto& kernel : kernels)
    blocks += 1.0 * kernel.launches * kernel.grid[0] * kernel.grid[1] * kernel.grid[2];
  return blocks;
}

}  // namespace

Sampler::Sampler(Session& session, Workload workload, SharedTimer& timer)
    : session_(session),
      device_(session.device()),
      workload_(std::move(workload)),
      timer_(timer),
      conditions_(session),
      neighbours_(device_, workload_.is_judged_by_its_mean) {
  cache_pinned_ = workload_.cache == Cache::cold && device_.cache_is_pinned();
  if (cache_pinned_) unpin_before_each_call();
  if (workload_.reset_blocks) fall_back(Pacing::one_by_one);
  if (workload_.on_host_clock || workload_.call_synchronizes || launches_block()) fall_back(Pacing::unheld);
  has_unlisted_stream_ = !workload_.on_host_clock && workload_.may_use_other_streams &&
                         leaves_work_on_other_streams(device_, workload_);
  if (has_unlisted_stream_) fall_back(Pacing::fenced);
}

void Sampler::make_first_call() {
  take_rough_time();
  if (timer_->sees_only_the_stream()) look_for_other_streams();
}

void Sampler::take_rough_time() {
  if (workload_.cache == Cache::cold) device_.unpin_cache();
  if (const Samples first = trial_times(1); !first.empty()) rough_microseconds_ = first.front();
}

// A hold does not stop other streams, so events miss their work even where it ends first.
void Sampler::look_for_other_streams() {
  if (pacing_ == Pacing::fenced || session_.launches_block()) return;
  const bool call_waits = pacing_ == Pacing::unheld;
  const double head_start = longest_flush_us + (call_waits ? 0 : host_microseconds_.back());
  if (head_start < negligible * rough_microseconds_) {
    fall_back(Pacing::one_by_one);  // other streams then get no further ahead than that
  } else if (is_longer_with_other_streams(device_, workload_, call_waits)) {
    fall_back(Pacing::fenced);
    take_rough_time();
  }
}

bool Sampler::may_gain_from_pinned_lines() const {
  return !unpins_ && workload_.cache == Cache::cold && !workload_.on_host_clock &&
         rough_microseconds_ <= longest_call_that_pinning_speeds_up_us;
}

// The first call found no pinned lines, so only if that was slow is there anything to look into.
bool Sampler::gains_from_pinned_lines(double usual_microseconds) {
  const auto is_slower = [](double time, double than) { return time > 1.03 * than + 0.1; };
  if (!may_gain_from_pinned_lines() || !is_slower(rough_microseconds_, usual_microseconds)) return false;
  for (int pair = 0; pair < pairs_that_prove_pinning; ++pair) {
    device_.unpin_cache();
    const Samples unpinned = trial_times(1);
    const Samples pinned = trial_times(1);
    if (unpinned.empty() || pinned.empty() || !is_slower(unpinned.front(), pinned.front())) return false;
  }
  return true;
}

void Sampler::unpin_before_each_call() {
  if (workload_.cache == Cache::hot) return;
  unpins_ = true;
  fall_back(Pacing::one_by_one);
}

void Sampler::leave_trace_if_unfit() {
  if (!timer_->sees_only_the_stream()) avoid_trace_blind_spots();
  if (!timer_->sees_only_the_stream()) avoid_trace_overhead();
}

// The trace has no times for kernels that the device launches, the bodies of conditional graph nodes,
// prefetches or host functions. The marks around each call show such work, and events then time it all.
void Sampler::avoid_trace_blind_spots() {
  // One burst of another thread's launches can pass for work on another stream, but does not last until now.
  if (has_unlisted_stream_)
    timer_->untimed([&] { has_unlisted_stream_ = leaves_work_on_other_streams(device_, workload_); });
  if (has_unlisted_stream_) {
    timer_.use_events();
    return;
  }
  if (calls_with_unseen_work_ == 0) return;
  // One call may just have been delayed. Where the stream is not held, a slow host can delay several.
  const bool is_exposed = pacing_ == Pacing::unheld;
  trial_times(is_exposed ? 3 : 2);
  if (calls_with_unseen_work_ >= (is_exposed ? 4U : 2U) && !has_met_a_thread_) timer_.use_events();
}

// The trace has every block stamp its start and end, which can slow a kernel of many short blocks by a tenth,
// and it widens the gap after each operation. Events add a fixed few microseconds. Neither can read too
// little, so where the trace might cost more, the lower wins.
void Sampler::avoid_trace_overhead() {
  const double for_blocks = blocks_in(kernels_) / device_.info().multiprocessors * most_trace_us_per_block;
  const double for_gaps = static_cast<double>(most_operations_) * most_trace_us_per_operation;
  if (std::min(for_blocks, rough_microseconds_ / 4) + for_gaps <
      events_overhead_us + negligible * rough_microseconds_)
    return;

  const std::size_t calls_to_compare_timers = rough_microseconds_ < 200 ? 7 : 3;  // long calls vary less
  const Samples traced = trial_times(calls_to_compare_timers);
  // Only the trace can show whether another thread's work goes on.
  if (traced.size() < calls_to_compare_timers || timer_->sees_only_the_stream() || has_met_a_thread_) return;
  timer_.use_events();
  const Samples by_events = trial_times(calls_to_compare_timers);
  if (!by_events.empty() && median(by_events) < summarize(traced).minimum) return;
  timer_.use_trace();
}

// If launches block, a hold has already expired when its own launch returns.
bool Sampler::launches_block() {
  if (session_.launches_block()) return true;
  if (!Hold(device_).intact()) session_.note_that_launches_block();
  device_.synchronize();
  return session_.launches_block();
}

void Sampler::prepare_calls(std::function<void()> preparation, Cache cache) {
  preparation_ = std::move(preparation);
  workload_.cache = cache;
}

Samples Sampler::take(std::size_t calls) {
  Samples times;
  for (const auto& [microseconds, is_crowded, on_host] : run_calls(calls)) {
    times.push_back(microseconds);
    host_samples_.push_back(on_host);
    neighbours_.add_sample(microseconds, is_crowded);
  }
  neighbours_.look();
  if (!session_.launches_block() && !workload_.on_host_clock)
    neighbours_.probe([this] { return meets_other_work(); });
  return times;
}

// Events also count another thread's smallest kernel, if that enters our stream or a fenced call waits for
// it. So they time a stand-in that takes as long on the host as a call does, and launches nothing.
bool Sampler::meets_other_work() {
  if (device_.is_shared()) return true;
  if (!timer_->sees_only_the_stream() || host_samples_.empty()) return false;
  double on_host = host_samples_.back();
  const auto stand_in = [&] { device_.sleep(std::min(on_host, longest_stand_in_us) / 1e6); };
  if (pacing_ == Pacing::fenced) {
    if (outlasts_the_stream(device_, stand_in)) return true;
    on_host += rough_microseconds_;  // work can enter the stream while the fence waits, too
  }
  bool was_held = false;
  {
    Hold hold(device_);
    timer_->begin();
    stand_in();
    timer_->end();
    was_held = hold.intact();
  }
  device_.synchronize();
  return timer_->collect().calls.front().bracket_microseconds > held_slack_us && was_held;
}

std::optional<double> Sampler::host_microseconds() const {
  const bool waits = pacing_ == Pacing::unheld || workload_.on_host_clock || workload_.call_synchronizes ||
                     session_.launches_block();
  return waits || host_samples_.empty() ? std::nullopt : std::optional(median(host_samples_));
}

Samples Sampler::trial_times(std::size_t calls) {
  Samples times;
  for (const Sample& sample : run_calls(calls)) times.push_back(sample.microseconds);
  return times;
}

std::vector<Sampler::Sample> Sampler::run_calls(std::size_t calls) {
  std::vector<Sample> samples;
  for (std::size_t done = 0; done < calls;) {
    os::throw_if_interrupted();
    session_.warm_up();
    const std::size_t group = std::min(calls - done, largest_group());
    host_microseconds_.clear();
    bool hold_lasted = true;
    if (pacing_ == Pacing::queued && !preparation_) {
      hold_lasted = run_queued(group);
    } else {
      for (std::size_t i = 0; i < group && hold_lasted; ++i) hold_lasted = run_alone();
    }
    conditions_.observe();
    device_.synchronize();
    session_.note_activity();
    const TimedCalls timed = timer_->collect();
    if (!accept(hold_lasted, timed)) continue;

    done += group;
    doubtful_calls_ += timed.doubtful;
    for (std::size_t i = 0; i < timed.calls.size(); ++i) {
      const std::optional<double> time = whole_time(timed.calls[i], host_microseconds_[i]);
      count_call(time.has_value());
      if (time) samples.push_back({*time, note_crowding(timed.calls[i], *time), host_microseconds_[i]});
    }
  }
  return samples;
}

// Returns the time that the timer saw, or the time between the marks if that shows work which it missed.
std::optional<double> Sampler::whole_time(const TimedCall& call, double host_microseconds) {
  const double seen = call.microseconds.value_or(0);
  double slack = call.has_copies ? held_slack_around_copies_us : held_slack_us;
  if (pacing_ == Pacing::unheld) slack = unheld_slack_us;
  if (pacing_ == Pacing::fenced) slack = fenced_slack_us + host_microseconds;
  // The flush before the first mark hides the start of work on the host.
  if (workload_.call_synchronizes && !call.microseconds)
    return std::max(call.bracket_microseconds, host_microseconds);
  if (!call.lacks_times && call.bracket_microseconds <= (1 + slack_share) * seen + slack)
    return call.microseconds;
  ++calls_with_unseen_work_;
  return std::max(seen, call.bracket_microseconds);
}

// Where the stream is not held, another thread also delays the closing mark by keeping the driver busy.
std::optional<bool> Sampler::note_crowding(const TimedCall& call, double time) {
  if (!call.is_crowded) return std::nullopt;
  has_met_a_thread_ |= *call.is_crowded;
  return *call.is_crowded || (has_met_a_thread_ && pacing_ >= Pacing::unheld && time != call.microseconds);
}

void Sampler::count_call(bool launched) {
  ++calls_;
  empty_calls_ += launched ? 0 : 1;
  empty_calls_in_a_row_ = launched ? 0 : empty_calls_in_a_row_ + 1;
  if (empty_calls_in_a_row_ < empty_calls_that_prove_it) return;
  throw std::runtime_error(
      formatted("the call launched nothing {}, {} times in a row{}",
                timer_->sees_only_the_stream() ? "on its stream" : "on the GPU", empty_calls_in_a_row_,
                timer_->sees_only_the_stream() ? " (events cannot see brief work on another)" : ""));
}

std::size_t Sampler::largest_group() const {
  return std::max<std::size_t>(1, most_queued_operations / (most_operations_ + operations_around_a_call));
}

bool Sampler::run_queued(std::size_t calls) {
  Hold hold(device_);
  for (std::size_t i = 0; i < calls; ++i) {
    workload_.reset();
    flush();
    timed_call();
    if (!hold.intact()) return false;
  }
  return true;
}

bool Sampler::run_alone() {
  timer_->untimed([&] {
    if (preparation_) {
      preparation_();
      device_.synchronize();
    }
    workload_.reset();
  });
  device_.synchronize();
  session_.warm_up();  // a slow reset is an idle spell
  if (unpins_) device_.unpin_cache();
  std::optional<Hold> hold;
  if (pacing_ <= Pacing::one_by_one) hold.emplace(device_);
  flush();
  if (pacing_ == Pacing::fenced) device_.synchronize();
  timed_call();
  const bool hold_lasted = !hold || hold->intact();
  hold.reset();
  device_.synchronize();  // a reset that writes from the host must not overtake the call
  session_.note_activity();
  return hold_lasted;
}

void Sampler::flush() {
  if (workload_.cache == Cache::cold) device_.flush_cache();
}

void Sampler::timed_call() {
  timer_->begin();
  const double start = device_.seconds();
  workload_.call();
  host_microseconds_.push_back((device_.seconds() - start) * 1e6);
  if (pacing_ == Pacing::fenced) device_.synchronize();
  timer_->end();
}

void Sampler::fall_back(Pacing pacing) { pacing_ = std::max(pacing_, pacing); }

// Returns whether a group's times can be used. If they cannot, it changes the pacing for the next try.
bool Sampler::accept(bool hold_lasted, const TimedCalls& timed) {
  if (timed.is_lost) {
    timer_.replace_lost_trace();
    return false;
  }
  has_unfinished_work_ |= timed.is_unfinished;
  has_unlisted_stream_ &= !timed.lists_other_streams;
  if (timed.most_operations > most_operations_) {
    most_operations_ = timed.most_operations;
    kernels_ = timed.kernels;
  }
  const Pacing earlier = pacing_;
  // One expiry proves little: a kernel's first launch loads its module, and that waits for the device.
  if (!hold_lasted && hold_just_expired_)
    fall_back(pacing_ == Pacing::queued ? Pacing::one_by_one : Pacing::unheld);
  if (timed.call_escaped) fall_back(Pacing::fenced);
  hold_just_expired_ = !hold_lasted && pacing_ == earlier;
  return hold_lasted && pacing_ == earlier;
}

std::vector<Warning> Sampler::warnings() const {
  std::vector<Warning> warnings;
  const auto warn = [&](const char* code, const std::string& text) { warnings.push_back({code, text}); };
  const bool host_delays_count =
      timer_->sees_only_the_stream() || most_operations_ > 1 || 2 * calls_with_unseen_work_ > calls_;
  if (!timer_.why_no_trace().empty())
    warn("no_trace", "timed with events, which add a few microseconds: " + timer_.why_no_trace());
  if (workload_.on_host_clock) {
    // Host delays are what it measures.
  } else if (session_.launches_block()) {
    warn("unheld",
         "launches block (CUDA_LAUNCH_BLOCKING, or a profiler), so the stream was not held and host delays "
         "can count");
  } else if (pacing_ == Pacing::unheld && !workload_.call_synchronizes) {
    warn("unheld",
         "the call synchronizes or is slow to queue, so the stream was not held and host delays can count");
  } else if (pacing_ == Pacing::fenced && host_delays_count) {
    warn("unheld", "the call leaves work on another stream, which cannot be held, so host delays count");
  }
  if (cache_pinned_)
    warn("pinned_cache", "part of the L2 cache is set to persist; it was cleared before each call");
  if (empty_calls_ > 0)
    warn("empty_calls", formatted("{} of {} calls launched nothing and are left out", empty_calls_, calls_));
  if (doubtful_calls_ > 0) {
    warn("empty_calls",
         formatted("{} of {} calls may have launched nothing: events cannot tell at this length",
                   doubtful_calls_, calls_));
  }
  if (has_unfinished_work_) {
    warn("unfinished_work",
         "the call's work on another GPU had not ended when this one was idle, so the time is too low: "
         "make the stream wait for that work");
  }
  if (const auto disturbance = neighbours_.disturbance()) warn("disturbed", *disturbance);
  if (const auto clock = conditions_.warning()) warn("clock", *clock);
  return warnings;
}

}  // namespace assay::measure

#include "measure/sampler.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "measure/hold.hpp"
#include "measure/statistics.hpp"
#include "os/signals.hpp"
#include "result/text.hpp"

namespace assay::measure {
namespace {

// The driver's queue takes about a thousand operations, and blocks the host when it is full.
constexpr std::size_t most_queued_operations = 640;
constexpr std::size_t operations_around_a_call = 6;
constexpr std::size_t empty_calls_that_prove_it = 128;

constexpr double most_trace_us_per_block = 0.1;
constexpr double events_overhead_us = 3;
constexpr double negligible = 0.005;
constexpr std::size_t calls_to_compare_timers = 7;

double blocks_in(const std::vector<Kernel>& kernels) {
  double blocks = 0;
  for (const auto& kernel : kernels)
    blocks += 1.0 * kernel.launches * kernel.grid[0] * kernel.grid[1] * kernel.grid[2];
  return blocks;
}

}  // namespace

Sampler::Sampler(Session& session, Workload workload, Timer timer)
    : session_(session), device_(session.device()), workload_(std::move(workload)), conditions_(session) {
  cache_pinned_ = workload_.cache == Cache::cold && device_.cache_is_pinned();
  if (workload_.reset_blocks || cache_pinned_) fall_back(Pacing::one_by_one);
  if (workload_.on_host_clock) {
    fall_back(Pacing::unheld);
    timer_ = make_host_timer(device_);
  } else {
    start_gpu_timer(timer);
  }
  // The first timed call pays for setting up the timer, and for finding the pacing.
  if (const std::vector<double> first = take(1); !first.empty()) rough_microseconds_ = first.front();
  if (timer == Timer::automatic && !timer_->sees_only_the_stream()) avoid_trace_overhead();
}

void Sampler::start_gpu_timer(Timer timer) {
  if (workload_.call_synchronizes || launches_block()) fall_back(Pacing::unheld);
  try {
    if (timer != Timer::events) timer_ = make_trace_timer(device_);
  } catch (const gpu::Unavailable& reason) {
    if (timer == Timer::trace)
      throw gpu::Unavailable(std::string("the trace timer is unavailable: ") + reason.what());
    why_no_trace_ = reason.what();
  }
  if (!timer_) {
    use_events();
    if (leaves_work_on_other_streams()) fall_back(Pacing::fenced);
  }
}

void Sampler::use_events() {
  timer_.reset();
  session_.warm_up();  // the event timer learns how long the shortest kernel is, which depends on the clock
  timer_ = make_event_timer(device_, !session_.launches_block());
}

// The trace has every block stamp its start and end, which can slow a kernel of many short blocks by a tenth.
// Events add a fixed few microseconds. Neither can read too little, so where the trace might cost more, the
// lower wins.
void Sampler::avoid_trace_overhead() {
  if (pacing_ > Pacing::one_by_one) return;  // events would count the host's delays
  const double most_overhead = blocks_in(kernels_) / device_.info().multiprocessors * most_trace_us_per_block;
  if (std::min(most_overhead, rough_microseconds_ / 4) <
      events_overhead_us + negligible * rough_microseconds_)
    return;

  const std::vector<double> traced = take(calls_to_compare_timers);
  if (traced.size() < calls_to_compare_timers) return;
  use_events();
  const std::vector<double> by_events = take(calls_to_compare_timers);
  if (!by_events.empty() && median(by_events) < summarize(traced).minimum) return;
  timer_ = make_trace_timer(device_);
}

// A hold that has expired by the time its own launch returns shows it.
bool Sampler::launches_block() {
  if (session_.launches_block()) return true;
  if (!Hold(device_).intact()) session_.note_that_launches_block();
  device_.synchronize();
  return session_.launches_block();
}

// The device stays busy after the stream is done. Three times in a row, since the host can be held up too.
bool Sampler::leaves_work_on_other_streams() {
  constexpr double idle_wait_seconds = 20e-6;
  for (int attempt = 0; attempt < 3; ++attempt) {
    workload_.reset();
    device_.synchronize();
    const double start = device_.seconds();
    workload_.call();
    device_.synchronize_stream();
    const double stream_done = device_.seconds();
    device_.synchronize();
    // After a long wait the host is slow to ask even an idle device.
    if (device_.seconds() - stream_done < std::max(idle_wait_seconds, negligible * (stream_done - start)))
      return false;
  }
  return true;
}

std::vector<double> Sampler::take(std::size_t calls) {
  std::vector<double> samples;
  for (std::size_t done = 0; done < calls;) {
    os::throw_if_interrupted();
    session_.warm_up();
    const std::size_t group = std::min(calls - done, largest_group());
    bool hold_lasted = true;
    if (pacing_ == Pacing::queued) {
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
    untimed_operations_ += timed.untimed;
    for (const auto& time : timed.microseconds) {
      count_call(time.has_value());
      if (time) samples.push_back(*time);
    }
  }
  return samples;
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
  workload_.reset();
  device_.synchronize();
  session_.warm_up();  // a slow reset is an idle spell
  if (cache_pinned_) device_.unpin_cache();
  std::optional<Hold> hold;
  if (pacing_ == Pacing::one_by_one) hold.emplace(device_);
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
  workload_.call();
  if (pacing_ == Pacing::fenced) device_.synchronize();
  timer_->end();
}

void Sampler::fall_back(Pacing pacing) { pacing_ = std::max(pacing_, pacing); }

// Whether a group's times can be used. If not, the pacing is changed to suit.
bool Sampler::accept(bool hold_lasted, const TimedCalls& timed) {
  if (timed.most_operations > most_operations_) {
    most_operations_ = timed.most_operations;
    kernels_ = timed.kernels;
  }
  const Pacing earlier = pacing_;
  // One expiry proves little: a kernel's first launch loads its module, and that waits for the device.
  if (!hold_lasted && hold_just_expired_)
    fall_back(pacing_ == Pacing::queued ? Pacing::one_by_one : Pacing::unheld);
  if (timed.reset_escaped) fall_back(Pacing::one_by_one);
  if (timed.call_escaped) fall_back(Pacing::fenced);
  hold_just_expired_ = !hold_lasted && pacing_ == earlier;
  return hold_lasted && pacing_ == earlier;
}

std::vector<std::string> Sampler::warnings() const {
  std::vector<std::string> warnings;
  const bool events = timer_->sees_only_the_stream();
  if (!why_no_trace_.empty())
    warnings.push_back("timed with events, which add a few microseconds: " + why_no_trace_);
  if (workload_.on_host_clock) {
    // Host delays are what it measures.
  } else if (session_.launches_block()) {
    warnings.emplace_back(
        "launches block (CUDA_LAUNCH_BLOCKING, or a profiler), so the stream was not held and host delays "
        "can count");
  } else if (pacing_ == Pacing::unheld && !workload_.call_synchronizes) {
    warnings.emplace_back(
        "the call synchronizes or is slow to queue, so the stream was not held and host delays can count");
  } else if (pacing_ == Pacing::fenced && (events || most_operations_ > 1)) {
    warnings.emplace_back(
        "the call leaves work on another stream, which cannot be held, so host delays count");
  }
  if (cache_pinned_)
    warnings.emplace_back("part of the L2 cache is set to persist; it was cleared before each call");
  if (empty_calls_ > 0)
    warnings.push_back(formatted("{} of {} calls launched nothing and are left out", empty_calls_, calls_));
  if (doubtful_calls_ > 0) {
    warnings.push_back(
        formatted("{} of {} calls may have launched nothing: events cannot tell at this length",
                  doubtful_calls_, calls_));
  }
  if (untimed_operations_ > 0) {
    warnings.emplace_back(
        "the trace has no times for some work (it was still running on another GPU, or the card's memory is "
        "full), so the time may be too low");
  }
  if (session_.card_is_shared())
    warnings.emplace_back("another process is on the card, and its work can count");
  if (const auto clock = conditions_.warning()) warnings.push_back(*clock);
  return warnings;
}

}  // namespace assay::measure

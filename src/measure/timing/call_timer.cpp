#include "measure/timing/call_timer.hpp"

#include <optional>
#include <utility>

#include "measure/timing/statistics.hpp"

namespace assay::measure {
namespace {

// Times from an event before the call to one after it. Nothing is subtracted.
class EventTimer final : public CallTimer {
 public:
  EventTimer(gpu::Device& device, bool can_hold) : events_(device.start_events()) {
    // Events cannot see a launch. A call launched nothing if it reads nearer to an empty pair than to an
    // empty kernel.
    const double nothing = typical_pair(device, can_hold, [] {});
    const double least_work = typical_pair(device, can_hold, [&] { device.launch_empty_kernel(); });
    constexpr double clear_gap_us = 0.5;
    if (least_work - nothing > clear_gap_us) {
      least_time_ = (nothing + least_work) / 2;
    } else {
      doubtful_below_ = nothing + clear_gap_us;
    }
  }

  const char* name() const override { return "events"; }
  bool sees_only_the_stream() const override { return true; }
  void begin() override { events_->mark(); }
  void end() override { events_->mark(); }

  TimedCalls collect() override {
    TimedCalls timed;
    for (const double time : events_->take()) {
      timed.calls.push_back({time > least_time_ ? std::optional(time) : std::nullopt, time});
      timed.doubtful += time < doubtful_below_ ? 1 : 0;
    }
    return timed;
  }

 private:
  template <class Call>
  double typical_pair(gpu::Device& device, bool can_hold, Call call) {
    {
      std::optional<Hold> hold;
      if (can_hold) hold.emplace(device);
      for (int i = 0; i < 9; ++i) {
        device.launch_empty_kernel();
        events_->mark();
        call();
        events_->mark();
      }
    }
    device.synchronize();
    return median(events_->take());
  }

  std::unique_ptr<gpu::Events> events_;
  double least_time_ = 0;
  double doubtful_below_ = 0;
};

// Times from an idle device until the call returns.
class HostTimer final : public CallTimer {
 public:
  explicit HostTimer(gpu::Device& device) : device_(device) {}

  const char* name() const override { return "host"; }
  bool sees_only_the_stream() const override { return false; }

  void begin() override {
    device_.synchronize();
    start_ = device_.seconds();
  }
  void end() override { timed_.calls.push_back({(device_.seconds() - start_) * 1e6}); }
  TimedCalls collect() override { return std::exchange(timed_, {}); }

 private:
  gpu::Device& device_;
  double start_ = 0;
  TimedCalls timed_;
};

}  // namespace

void SharedTimer::start(bool on_host_clock) {
  if (on_host_clock) {
    timer_ = std::make_unique<HostTimer>(session_.device());
    return;
  }
  asked_ == Timer::events ? use_events() : use_trace();
}

void SharedTimer::use_trace() {
  try {
    timer_ = make_trace_timer(session_.device());
  } catch (const gpu::Unavailable& reason) {
    if (asked_ == Timer::trace)
      throw gpu::Unavailable(std::string("the trace timer is unavailable: ") + reason.what());
    why_no_trace_ = reason.what();
    use_events();
  }
}

void SharedTimer::use_events() {
  timer_.reset();
  session_.warm_up();  // the event timer learns how long the shortest kernel is, which depends on the clock
  timer_ = std::make_unique<EventTimer>(session_.device(), !session_.launches_block());
}

void SharedTimer::replace_lost_trace() {
  if (asked_ == Timer::trace) throw gpu::Error("the trace lost records: use the events timer");
  why_no_trace_ = "the trace lost records";
  use_events();
}

}  // namespace assay::measure

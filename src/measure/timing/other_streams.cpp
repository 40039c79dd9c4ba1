#include "measure/timing/other_streams.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "base/os/signals.hpp"
#include "measure/timing/call_timer.hpp"

namespace assay::measure {
namespace {

// Times a call twice: with all streams starting together, and with the others given time to finish first.
class HeadStartTrial {
 public:
  HeadStartTrial(gpu::Device& device, const Workload& workload, bool call_waits)
      : device_(device), workload_(workload), call_waits_(call_waits), events_(device.start_events()) {}

  // Returns how much the other streams add to the call, beyond noise. It is infinite if the call waits for
  // them.
  double added_microseconds() {
    constexpr double noise_us = 2;
    constexpr double noise_share = 0.02;
    const double together = time(workload_.call, gpu::Streams::all);
    // Other threads' work piles up meanwhile, so the head start is set only once.
    if (head_start_seconds_ == 0) head_start_seconds_ = std::min(together / 1e6, patience_seconds() / 10);
    const double alone = time(workload_.call, gpu::Streams::own);
    const double added = together - (1 + noise_share) * alone - noise_us;
    if (std::isinf(alone) || added <= 0) return 0;

    // Other threads' work adds to a stand-in that launches nothing, too.
    const auto stand_in = [this, seconds = std::min(host_seconds_, 0.75 * patience_seconds())] {
      device_.sleep(seconds);
    };
    const double by_others = time(stand_in, gpu::Streams::all) - time(stand_in, gpu::Streams::own);
    return added > 2 * by_others ? added : 0;
  }

 private:
  // A call that waits for its stream goes on when the hold lets go by itself.
  double patience_seconds() const { return call_waits_ ? 1e-3 : Hold::patience_seconds; }

  double time(const std::function<void()>& call, gpu::Streams streams) {
    os::throw_if_interrupted();
    workload_.reset();
    device_.synchronize();
    if (workload_.cache == Cache::cold) device_.flush_cache();
    device_.synchronize();
    bool has_waited = false;
    {
      Hold hold(device_, streams, patience_seconds());
      events_->mark();
      hold.intact();  // both kinds of hold then last as long from here
      const double start = device_.seconds();
      call();
      host_seconds_ = device_.seconds() - start;
      if (streams == gpu::Streams::own && hold.intact()) device_.sleep(head_start_seconds_);
      has_waited = !call_waits_ && !hold.intact();
    }
    streams == gpu::Streams::all ? device_.synchronize() : device_.synchronize_stream();
    events_->mark();
    device_.synchronize();
    const double microseconds = events_->take().front();
    return has_waited ? HUGE_VAL : microseconds;
  }

  gpu::Device& device_;
  const Workload& workload_;
  bool call_waits_;
  std::unique_ptr<gpu::Events> events_;
  double head_start_seconds_ = 0;
  double host_seconds_ = 0;
};

}  // namespace

bool outlasts_the_stream(gpu::Device& device, const std::function<void()>& call) {
  constexpr double idle_wait_seconds = 20e-6;
  constexpr double negligible = 0.005;
  call();
  const double start = device.seconds();
  device.synchronize_stream();
  const double stream_done = device.seconds();
  device.synchronize();
  // After a long wait the host is slow to ask even an idle device.
  return device.seconds() - stream_done >= std::max(idle_wait_seconds, negligible * (stream_done - start));
}

// One slow answer from the device may be a delay on the host, so three in a row are needed.
bool leaves_work_on_other_streams(gpu::Device& device, const Workload& workload) {
  for (int attempt = 0; attempt < 3; ++attempt) {
    workload.reset();
    device.synchronize();
    if (!outlasts_the_stream(device, workload.call)) return false;
  }
  return true;
}

// A sign test, which noise alone passes less than once in a thousand times.
bool is_longer_with_other_streams(gpu::Device& device, const Workload& workload, bool call_waits) {
  constexpr int wins_that_prove_it = 16;
  constexpr int losses_that_refute_it = 3;
  HeadStartTrial trial(device, workload, call_waits);
  int wins = 0;
  for (int losses = 0; losses < losses_that_refute_it && wins < wins_that_prove_it;) {
    const double added = trial.added_microseconds();
    // Noise does not make a hold expire, and each expiry is slow.
    const int weight = std::isinf(added) ? wins_that_prove_it / 2 : 1;
    (added > 0 ? wins : losses) += weight;
  }
  return wins >= wins_that_prove_it;
}

}  // namespace assay::measure

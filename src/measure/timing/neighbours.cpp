// Processes take turns on a GPU, of about 2 ms each. The trace shows nothing of that: a kernel that is
// stopped only seems longer. So a kernel that watches the clock finds out how often the GPU is taken away,
// and for how long. Other threads of this process share the GPU at once, and the trace does show their work.
// Where there is no trace, and for processes that run at the same time (as under MPS), a short probe asks for
// the whole GPU and sees whether it has to wait.
#include "measure/timing/neighbours.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/text.hpp"
#include "measure/timing/statistics.hpp"

namespace assay::measure {
namespace {

// Most calls shorter than this fit within a turn, and their median is right whatever else runs.
constexpr double shortest_exposed_microseconds = 800;
constexpr double glance_microseconds = 2500;  // longer than a turn
constexpr double close_look_microseconds = 20'000;
constexpr double seconds_between_looks = 0.04;
// The median moves once about half of the samples are hit.
constexpr double least_share_hit = 0.4;
constexpr double least_delay = 0.02;
constexpr std::size_t fewest_to_compare = 3;
constexpr double seconds_between_probes = 0.002;
constexpr int probes_in_a_close_look = 16;

}  // namespace

void Neighbours::add_sample(double microseconds, std::optional<bool> is_crowded) {
  samples_.push_back(microseconds);
  if (is_crowded == false) uncrowded_samples_.push_back(microseconds);
  crowded_ += is_crowded == true ? 1 : 0;
  // Probes look for threads only once the trace is lost, so the earlier ones would dilute what they find.
  if (std::exchange(is_traced_, is_crowded.has_value()) && !is_traced_) {
    probes_ = late_probes_ = 0;
    last_probe_at_.reset();
  }
}

double Neighbours::typical(const std::vector<double>& samples) const {
  return by_mean_ ? std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size())
                  : median(samples);
}

void Neighbours::look() {
  if (last_look_at_ && device_.seconds() - *last_look_at_ < seconds_between_looks) return;
  const auto first_new = static_cast<std::ptrdiff_t>(std::exchange(samples_at_last_look_, samples_.size()));
  const std::vector<double> latest(samples_.begin() + first_new, samples_.end());
  if (latest.empty()) return;
  const double exposed = by_mean_ ? *std::max_element(latest.begin(), latest.end()) : median(latest);
  if (exposed < shortest_exposed_microseconds) return;

  gpu::Preemptions seen = device_.watch_preemptions(glance_microseconds);
  // One stop in a glance may be a desktop's frame, and says little of how often they come.
  if (seen.count > 0 && preemptions_.running_microseconds < close_look_microseconds)
    seen = device_.watch_preemptions(close_look_microseconds);
  preemptions_.running_microseconds += seen.running_microseconds;
  preemptions_.lost_microseconds += seen.lost_microseconds;
  preemptions_.count += seen.count;
  last_look_at_ = device_.seconds();
}

void Neighbours::probe(const std::function<bool()>& meets_other_work) {
  if (last_probe_at_ && device_.seconds() - *last_probe_at_ < seconds_between_probes) return;
  // One late probe may be chance, and says little of how often the GPU is shared.
  do {
    ++probes_;
    late_probes_ += meets_other_work() ? 1 : 0;
  } while (late_probes_ > 0 && probes_ < probes_in_a_close_look);
  last_probe_at_ = device_.seconds();
}

std::optional<std::string> Neighbours::disturbance() const {
  if (samples_.empty()) return std::nullopt;
  const double time = typical(samples_);
  const auto [running, lost, count] = preemptions_;
  const bool is_hit =
      count * time >= least_share_hit * running || time > (1 + least_delay) * median(samples_);
  if (count > 0 && is_hit && lost >= least_delay * running) {
    return formatted("another process had the GPU for {:.0f}% of the time, and its turns count in this time",
                     100 * lost / (running + lost));
  }
  if ((crowded_ == 0 || !is_traced_) && late_probes_ > 0 && late_probes_ >= least_share_hit * probes_) {
    return formatted(
        "another thread or process was using the GPU at {} of {} moments between calls, and its "
        "work counts in this time",
        late_probes_, probes_);
  }
  const std::size_t traced = crowded_ + uncrowded_samples_.size();
  const double least_crowded = by_mean_ ? 1 : least_share_hit * static_cast<double>(traced);
  if (crowded_ == 0 || static_cast<double>(crowded_) < least_crowded) return std::nullopt;
  if (uncrowded_samples_.size() >= fewest_to_compare &&
      time <= (1 + least_delay) * typical(uncrowded_samples_))
    return std::nullopt;
  return formatted("another thread's GPU work ran during {} of {} calls, and counts in this time", crowded_,
                   traced);
}

}  // namespace assay::measure

#include "measure/stopping.hpp"

#include <algorithm>

#include "measure/statistics.hpp"
#include "result/text.hpp"

namespace assay::measure {
namespace {

constexpr std::size_t fewest_to_trust = 16;
constexpr std::size_t fewest_when_out_of_time = 5;
constexpr std::size_t most_samples = 2048;
// The GPU's clock ticks every 32 ns, and no number of samples splits a tick.
constexpr double finest_half_width_us = 0.0325;
// Short calls are cheap, so they get more than the fewest: their first few can share one passing disturbance.
constexpr double shortest_sampling_seconds = 0.002;
constexpr double longest_batch_seconds = 0.05;

double half_width(const Summary& summary) { return (summary.high - summary.low) / 2; }

bool is_known(const Summary& summary, double precision) {
  return half_width(summary) <= std::max(precision * summary.median, finest_half_width_us);
}

}  // namespace

Samples sample_until_known(Sampler& sampler, gpu::Device& device, const Options& options) {
  double seconds_per_call = sampler.rough_microseconds() / 1e6;
  std::vector<double> samples;
  const double start = device.seconds();
  for (std::size_t calls = 0;;) {
    const std::size_t wanted =
        options.trials > 0 ? options.trials : std::clamp(2 * samples.size(), fewest_to_trust, most_samples);
    const double affordable = std::max(1.0, longest_batch_seconds / std::max(seconds_per_call, 1e-6));
    const std::size_t batch = std::min(wanted - samples.size(), static_cast<std::size_t>(affordable));
    const std::vector<double> taken = sampler.take(batch);
    samples.insert(samples.end(), taken.begin(), taken.end());
    calls += batch;
    const double elapsed = device.seconds() - start;
    seconds_per_call = elapsed / static_cast<double>(calls);

    if (options.trials > 0 && samples.size() == options.trials) return {samples, std::nullopt};
    if (options.trials > 0 || samples.empty()) continue;
    const Summary summary = summarize(samples);
    const bool known = is_known(summary, options.precision);
    const bool out_of_time = elapsed >= options.max_seconds && samples.size() >= fewest_when_out_of_time;
    const bool spent = out_of_time || samples.size() >= most_samples;
    if (known && (spent || (samples.size() >= fewest_to_trust && elapsed >= shortest_sampling_seconds)))
      return {samples, std::nullopt};
    if (spent) {
      return {samples, formatted("noisy: after {} samples the median is known only to {:.1f}%",
                                 samples.size(), 100 * half_width(summary) / summary.median)};
    }
  }
}

}  // namespace assay::measure

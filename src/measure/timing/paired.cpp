#include "measure/timing/paired.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include "measure/timing/statistics.hpp"

namespace assay::measure {
namespace {

constexpr double chance_of_a_miss = 0.01;
// On Hopper, the same code differs by up to this much between buffers that lie elsewhere, if a call is long.
constexpr double effect_of_addresses = 0.005;
// A short call has fewer pages to average over. 99 in 100 pairs of buffers differ by less than this, divided
// by the root of the call's microseconds. bench/addresses.py measures it.
constexpr double effect_on_a_microsecond = 0.12;
// Work that depends on its addresses also scatters from round to round, by over a tenth as much.
constexpr double most_effect_per_scatter = 10;
constexpr double tick_microseconds = 0.032;
// A speed-up is known more closely than a time, so that 1% shows beyond the allowance for addresses.
constexpr double share_of_precision = 0.4;
constexpr double share_of_a_large_difference = 0.02;

constexpr std::size_t fewest_rounds = 11;  // that give an interval
constexpr std::size_t most_samples = 2048;
constexpr double microseconds_a_turn = 500;
constexpr double most_calls_a_turn = 4;

// Returns the logarithm of each round's speed-up, sorted.
std::vector<double> log_ratios(const Samples& rounds, const Samples& baseline_rounds) {
  std::vector<double> ratios;
  for (std::size_t i = 0; i < std::min(rounds.size(), baseline_rounds.size()); ++i) {
    const double ratio = std::log(baseline_rounds[i] / rounds[i]);
    if (std::isfinite(ratio)) ratios.push_back(ratio);
  }
  std::sort(ratios.begin(), ratios.end());
  return ratios;
}

// A sign test that may be repeated after every round. Each ratio falls below the true median as a fair coin
// falls. If k of n do, the odds on a coin of any other bias are 2^n / ((n + 1) C(n, k)). By Ville's
// inequality, a fair coin ever gives odds of 100 with a chance of at most 1 in 100.
std::optional<Speedup::Interval> interval_of_median(const std::vector<double>& sorted) {
  const auto n = static_cast<double>(sorted.size());
  double log_odds = n * std::log(2.0) - std::log(n + 1);
  std::optional<Speedup::Interval> interval;
  for (std::size_t k = 0; 2 * k < sorted.size() && log_odds >= -std::log(chance_of_a_miss); ++k) {
    interval = {sorted[k], sorted[sorted.size() - 1 - k]};
    log_odds -= std::log((n - static_cast<double>(k)) / static_cast<double>(k + 1));
  }
  return interval;
}

double shortest(const Samples& rounds) {
  double least = HUGE_VAL;
  for (const double time : rounds) least = std::fmin(least, time);
  return least;
}

double log_tick(const Samples& rounds) { return std::log1p(tick_microseconds / shortest(rounds)); }

double effect_of_other_buffers(const std::vector<double>& ratios, const Samples& rounds) {
  const double middle = median(ratios);
  std::vector<double> deviations(ratios.size());
  std::transform(ratios.begin(), ratios.end(), deviations.begin(),
                 [&](double ratio) { return std::abs(ratio - middle); });
  return std::min(std::log1p(effect_of_addresses) + most_effect_per_scatter * median(deviations),
                  effect_on_a_microsecond / std::sqrt(shortest(rounds)));
}

bool speedup_is_known(const Samples& rounds, const Samples& baseline_rounds, double precision) {
  const std::vector<double> ratios = log_ratios(rounds, baseline_rounds);
  const auto interval = interval_of_median(ratios);
  if (!interval) return false;
  const double allowed = std::max({share_of_precision * precision, log_tick(rounds),
                                   share_of_a_large_difference * std::abs(median(ratios))});
  return (interval->high - interval->low) / 2 <= allowed;
}

// Gives each workload one turn in this order, and another in the reverse order if `turns` is 2. Each then has
// the same mean place in the round, so that a steady drift cancels.
void take_round(const SampleSource& source, std::vector<std::size_t> order, std::size_t turns,
                std::size_t calls, std::vector<Timing>& timings) {
  for (Timing& timing : timings) timing.rounds.push_back(1);
  for (std::size_t turn = 0; turn < turns; ++turn) {
    for (const std::size_t i : order) {
      const Samples taken = source.take_turn(i, calls);
      timings[i].microseconds.insert(timings[i].microseconds.end(), taken.begin(), taken.end());
      timings[i].rounds.back() *=
          taken.empty() ? NAN : std::pow(median(taken), 1 / static_cast<double>(turns));
    }
    std::reverse(order.begin(), order.end());
  }
}

std::size_t fewest_samples(const std::vector<Timing>& timings) {
  std::size_t fewest = SIZE_MAX;
  for (const Timing& timing : timings) fewest = std::min(fewest, timing.microseconds.size());
  return fewest;
}

bool all_are_known(const std::vector<Timing>& timings, double precision) {
  return std::all_of(timings.begin(), timings.end(), [&](const Timing& timing) {
    return median_is_known(timing.microseconds, precision) &&
           speedup_is_known(timing.rounds, timings.front().rounds, precision);
  });
}

std::vector<Timing> sample_in_rounds(const SampleSource& source, const Options& options, double seconds) {
  std::vector<Timing> timings(source.workloads);
  std::vector<std::size_t> order(source.workloads);
  std::iota(order.begin(), order.end(), 0);
  std::mt19937_64 random(options.seed);
  const auto take = [&](std::size_t turns, std::size_t calls) {
    std::shuffle(order.begin(), order.end(), random);
    take_round(source, order, turns, calls, timings);
  };
  if (options.trials > 0) {
    while (fewest_samples(timings) < options.trials)
      take(std::min<std::size_t>(2, options.trials - fewest_samples(timings)), 1);
    return timings;
  }

  const double microseconds_a_call = source.rough_microseconds / static_cast<double>(source.workloads);
  const auto calls = static_cast<std::size_t>(
      std::clamp(microseconds_a_turn / std::max(microseconds_a_call, 1.0), 1.0, most_calls_a_turn));
  const double start = source.seconds();
  std::size_t next_look = fewest_rounds;  // a look sorts the samples, and leaves the GPU idle meanwhile
  for (std::size_t rounds = 1;; ++rounds) {
    take(2, calls);
    if (rounds < fewest_rounds || fewest_samples(timings) == 0) continue;
    const double spent = source.seconds() - start;
    if (spent + spent / static_cast<double>(rounds) > seconds || fewest_samples(timings) >= most_samples)
      return timings;
    if (rounds < next_look) continue;
    if (all_are_known(timings, options.precision)) return timings;
    next_look = rounds + rounds / 4;
  }
}

}  // namespace

std::optional<Speedup> speedup_of(const Samples& rounds, const Samples& baseline_rounds, Buffers buffers) {
  const std::vector<double> ratios = log_ratios(rounds, baseline_rounds);
  if (ratios.empty()) return std::nullopt;
  Speedup speedup{std::exp(median(ratios)), std::nullopt};
  if (const auto interval = interval_of_median(ratios)) {
    const double allowance =
        std::max({std::log1p(effect_of_addresses), log_tick(rounds), log_tick(baseline_rounds)});
    const double middle = median(ratios);
    const double least_reach = buffers == Buffers::shared ? 0 : effect_of_other_buffers(ratios, rounds);
    speedup.interval = {std::exp(std::min(interval->low - allowance, middle - least_reach)),
                        std::exp(std::max(interval->high + allowance, middle + least_reach))};
  }
  return speedup;
}

StoppingRule in_rounds(const Options& options, double seconds) {
  return [options, seconds](const SampleSource& source) {
    if (source.workloads == 1) return until_known(options)(source);
    std::vector<Timing> timings = sample_in_rounds(source, options, seconds);
    for (Timing& timing : timings) warn_if_noisy(timing, options);
    return timings;
  };
}

}  // namespace assay::measure

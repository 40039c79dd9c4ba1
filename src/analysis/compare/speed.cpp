// Whether a record's time, and each metric that declares a direction, has become worse.
#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/compare/change.hpp"
#include "base/text.hpp"
#include "measure/timing/statistics.hpp"
#include "record/google_benchmark.hpp"

namespace assay::analysis {
namespace {

// The rates that measure a call's work, the most telling first.
constexpr std::array<const char*, 3> rates = {"flops", "bandwidth", "throughput"};
constexpr double microseconds_a_tick = 0.032;
constexpr double microseconds_of_events = 3.5;

// Returns 0 for a metric that is absent, or that is not a positive number.
double positive(const Record& record, const char* metric) {
  const double value = record.value(metric).value_or(0);
  return std::isnormal(value) && value > 0 ? value : 0;
}

// Returns the logarithm of the new value over the old. Changes and widths in this file are such logarithms.
std::optional<double> growth(const Record& before, const Record& after, const char* metric) {
  const double from = positive(before, metric);
  const double to = positive(after, metric);
  return from > 0 && to > 0 ? std::optional(std::log(to) - std::log(from)) : std::nullopt;
}

// How far the true value may lie below and above the measured one.
struct Margins {
  double below = 0;
  double above = 0;
};

// Returns the margins of the median's 95% interval.
Margins margins_of(const Record& record) {
  measure::Summary time{positive(record, "time"), positive(record, "time_low"),
                        positive(record, "time_high")};
  const bool has_samples =
      !record.samples.empty() && std::all_of(record.samples.begin(), record.samples.end(),
                                             [](double sample) { return std::isfinite(sample); });
  if (time.high == 0 && has_samples) time = measure::summarize(record.samples);
  if (time.median <= 0 || time.high <= 0) return {};
  return {std::log1p(std::max(0.0, 1 - time.low / time.median)),
          std::log(std::max(1.0, time.high / time.median))};
}

Interval interval_around(double change, const Record& before, const Record& after, bool is_same_model) {
  const auto width_of = [](double microseconds, const Record& record) {
    return std::log1p(microseconds / positive(record, "time"));
  };
  const Margins from = margins_of(before);
  const Margins to = margins_of(after);
  const double tick = before.timer == google_benchmark_timer ? 0 : width_of(microseconds_a_tick, before);
  Margins margins{std::hypot(from.above, to.below, tick), std::hypot(from.below, to.above, tick)};
  double widest = std::max(margins.below, margins.above);
  const char* cause = widest < std::sqrt(2.0) * tick ? "the timer's tick" : "the samples' spread";

  // Something other than the code may have added `part` to the change, so that side alone is widened.
  const auto allow_for = [&](double part, const char* what) {
    (part > 0 ? margins.below : margins.above) += std::abs(part);
    if (std::abs(part) > widest) cause = what;
    widest = std::max(widest, std::abs(part));
  };
  if (before.timer == "trace" && after.timer == "events")
    allow_for(width_of(microseconds_of_events, before), "another timer");
  if (before.timer == "events" && after.timer == "trace")
    allow_for(-width_of(microseconds_of_events, after), "another timer");
  const bool was_throttled = !before.throttle_reasons.empty() || !after.throttle_reasons.empty();
  if (const auto of_clock = growth(before, after, "clock"); of_clock && was_throttled && is_same_model)
    allow_for(-*of_clock, "a throttled clock");
  return {std::expm1(change - margins.below), std::expm1(change + margins.above), cause};
}

// Either run may have drifted, so the larger declaration counts.
double drift_of(const Metric& before, const Metric& after) {
  const double drift = std::max({0.0, before.drift.value_or(0), after.drift.value_or(0)});
  return std::isfinite(drift) ? drift : 0;
}

std::string within_drift(const Metric& before, const Metric& after) {
  const std::string& reason = after.drift_reason.empty() ? before.drift_reason : after.drift_reason;
  return formatted("within its drift of {:.3g}%{}", 100 * drift_of(before, after),
                   reason.empty() ? "" : ": " + reason);
}

// Returns the metric to compare, and the change of time that it gives. That is the time itself, unless the
// two calls did unequal work and the time for a unit of it is the fairer figure.
std::pair<const char*, double> growth_of_time(const Record& before, const Record& after,
                                              bool sizes_may_differ) {
  const double of_time = growth(before, after, "time").value_or(0);
  for (const char* rate : rates) {
    const auto of_rate = growth(before, after, rate);
    if (!of_rate) continue;
    const bool is_same_work = std::abs(of_time + *of_rate) < 1e-3;
    // A call that runs by the clock keeps its time, and shows a slowdown only in the work that it gets done.
    const bool runs_by_the_clock = std::abs(of_time) <= 0.01;
    if (!is_same_work && (sizes_may_differ || runs_by_the_clock)) return {rate, -*of_rate};
    break;
  }
  return {"time", of_time};
}

std::string operands_of(const Record& record) {
  const Metric* operands = record.metric("operands");
  return operands != nullptr && operands->value.type() == Value::Type::text ? operands->text() : "";
}

bool is_gated(const Metric* metric) {
  return metric != nullptr && metric->role == Metric::Role::result && metric->better != Better::neither;
}

// Such a metric has one value and no samples, so the threshold and its drift alone decide.
Judgement judge_metric(const Record& before, const Record& after, const std::string& name, double threshold) {
  const Metric* old_metric = before.metric(name);
  const Metric* new_metric = after.metric(name);
  if (new_metric == nullptr) return {Outcome::missing, "it has no " + name};
  if (!is_gated(new_metric)) return {Outcome::missing, name + " no longer has a direction"};
  const double from = before.value(name).value_or(NAN);
  const double to = after.value(name).value_or(NAN);
  if (std::isnan(to)) return {Outcome::new_failure, name + " is " + new_metric->text()};
  if (std::isnan(from)) return {Outcome::undecided, "the old run has no valid " + name};
  if (old_metric->unit != new_metric->unit ||
      (is_gated(old_metric) && old_metric->better != new_metric->better))
    return {Outcome::undecided, name + " has another unit or direction", name};

  double estimate = from == to ? 0 : (to - from) / std::abs(from);
  if (std::isnan(estimate)) estimate = to > from ? HUGE_VAL : -HUGE_VAL;  // the old value was infinite
  Judgement judgement{Outcome::unchanged, "",           name,
                      estimate,           std::nullopt, drift_of(*old_metric, *new_metric)};
  if (std::abs(estimate) <= threshold) return judgement;
  if (std::abs(estimate) <= judgement.drift) {
    judgement.outcome = Outcome::ungated;
    judgement.remark = within_drift(*old_metric, *new_metric);
  } else if ((estimate > 0) == (new_metric->better == Better::higher)) {
    judgement.outcome = Outcome::better;
  } else {
    judgement.outcome = after.disturbed ? Outcome::undecided : Outcome::worse;
  }
  return judgement;
}

}  // namespace

Judgement judge_time(const Record& before, const Record& after, const Circumstances& circumstances,
                     double threshold) {
  const Metric* old_time = before.metric("time");
  const Metric* new_time = after.metric("time");
  if (new_time != nullptr && positive(after, "time") == 0)
    return {Outcome::new_failure, "the time is " + new_time->text()};
  if (old_time != nullptr && new_time == nullptr) return {Outcome::missing, "it has no time"};
  if (positive(before, "time") == 0) return {Outcome::undecided, "the old run has no valid time"};

  const auto [metric, change] = growth_of_time(before, after, circumstances.sizes_may_differ);
  const double estimate = std::expm1(change);
  const Interval interval = interval_around(change, before, after, circumstances.is_same_model);
  const double drift = drift_of(*old_time, *new_time);
  const auto judged = [&, metric = metric](Outcome outcome, std::string remark = "") {
    return Judgement{outcome, std::move(remark), metric, estimate, interval, drift};
  };
  const double most = std::max(threshold, drift);
  const double least = -std::max(threshold, drift / (1 + drift));
  if (after.sweep_point) {
    return std::abs(estimate) <= threshold ? judged(Outcome::unchanged)
                                           : judged(Outcome::ungated, "one tuning point");
  }
  // A disturbed time is too high. In the old run it can hide a slowdown, but cannot feign one.
  if (after.disturbed) return judged(Outcome::undecided, "other work disturbed the new run");
  if (interval.low > most) return judged(Outcome::slower);
  if (before.disturbed) return judged(Outcome::undecided, "other work disturbed the old run");
  if (std::abs(estimate) <= threshold) return judged(Outcome::unchanged);
  if (estimate >= least && estimate <= most)
    return judged(Outcome::ungated, within_drift(*old_time, *new_time));
  if (interval.high < least) return judged(Outcome::faster);
  // A gain that is not confirmed is no reason to stop a build, if a slowdown is ruled out.
  return judged(interval.high > most ? Outcome::undecided : Outcome::ungated,
                formatted("not confirmed, because of {}", interval.cause));
}

Judgements judge_speed(const Record& before, const Record& after, const Circumstances& circumstances,
                       double threshold) {
  // The data decides how much power a matrix unit draws, and so its clock.
  if (operands_of(before) != operands_of(after))
    return {{Outcome::undecided, "the runs have other operands, so their speeds do not compare"}};
  Judgements judgements;
  // The vote and the memory patterns are never timed.
  const bool is_untimed =
      after.tests_condition && before.metric("time") == nullptr && after.metric("time") == nullptr;
  if (after.kind != Kind::verification && !is_untimed)
    judgements = {judge_time(before, after, circumstances, threshold)};
  if (after.sweep_point && !judgements.empty()) {
    if (judgements.front().outcome < Outcome::ungated) judgements.front().outcome = Outcome::ungated;
    return judgements;
  }
  for (const Metric& metric : before.metrics) {
    if (metric.name != "time" && (is_gated(&metric) || is_gated(after.metric(metric.name))))
      judgements.push_back(judge_metric(before, after, metric.name, threshold));
  }
  return judgements;
}

double work_of(const Record& record) {
  for (const char* rate : rates) {
    if (const double value = positive(record, rate); value > 0) return value * positive(record, "time");
  }
  return 0;
}

}  // namespace assay::analysis

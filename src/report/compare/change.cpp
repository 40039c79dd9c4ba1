#include "report/compare/change.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "report/compare/drift.hpp"
#include "result/text.hpp"

namespace assay::report {
namespace {

constexpr std::array<const char*, 3> rates = {"flops", "bandwidth", "throughput"};
constexpr std::array<const char*, 6> measures_of_error = {"max_error", "max_distance", "wrong_nan",
                                                          "wrong_inf", "flushed",      "wrong_zero_sign"};

std::optional<double> positive(const Record* record, const char* metric) {
  const double value = record == nullptr ? 0 : record->value(metric).value_or(0);
  return std::isnormal(value) && value > 0 ? std::optional(value) : std::nullopt;
}

// The logarithm of the new value over the old.
std::optional<double> growth(const Record* old_record, const Record* new_record, const char* metric) {
  const auto before = positive(old_record, metric);
  const auto after = positive(new_record, metric);
  return before && after ? std::optional(std::log(*after) - std::log(*before)) : std::nullopt;
}

void remark_if_unlike(Change& change, const char* what, const std::string& before, const std::string& after) {
  if (before != after && !before.empty() && !after.empty())
    change.remarks.push_back(formatted("{} {} -> {}", what, before, after));
}

// The time, or where the two calls did unequal work, the time for a unit of it.
std::optional<double> growth_of_time(Change& change, const Circumstances& circumstances) {
  const Record* before = change.old_record;
  const Record* after = change.new_record;
  const auto of_time = growth(before, after, "time");
  if (of_time) change.metric = "time";
  for (const char* rate : rates) {
    const auto of_rate = growth(before, after, rate);
    if (!of_rate) continue;
    if (of_time && std::abs(*of_time + *of_rate) < 1e-3) break;
    if (of_time) change.remarks.push_back(formatted("{:.3g} times the work", std::exp(*of_time + *of_rate)));
    // With the same sizes, a call that does less and ends sooner is simply faster. One that runs by the clock
    // is not.
    const bool is_resized = circumstances.sizes_may_differ || before->value("items") != after->value("items");
    if (of_time && !is_resized && std::abs(*of_time) > 0.01) break;
    change.metric = rate;
    return -*of_rate;
  }
  return of_time;
}

void compare_speed(Change& change, const Circumstances& circumstances) {
  const Record& before = *change.old_record;
  const Record& after = *change.new_record;
  const auto estimate = growth_of_time(change, circumstances);
  if (!estimate) {
    change.outcome = Outcome::not_compared;
    change.remarks.emplace_back("no time in both");
    return;
  }
  remark_if_unlike(change, "timer", before.timer, after.timer);
  remark_if_unlike(change, "cache", before.cache, after.cache);
  if (before.checked && !after.checked) change.remarks.emplace_back("no longer checked");

  Doubt doubt(before, circumstances.old_device, after, circumstances.new_device);
  if (change.metric == "time") {
    // One point of a sweep can be slow for a whole process, and the runner-up then stands in for it.
    for (const auto& at_one_point : {growth(circumstances.old_at_new_best, &after, "time"),
                                     growth(&before, circumstances.new_at_old_best, "time")}) {
      if (at_one_point) doubt.allow_for(*estimate - *at_one_point, "another point is the fastest");
    }
  }
  const Interval interval{std::expm1(*estimate), std::expm1(*estimate - doubt.below()),
                          std::expm1(*estimate + doubt.above()), doubt.cause()};
  change.interval = interval;
  const double threshold = circumstances.threshold;
  if (after.sweep_point && (interval.low > threshold || interval.high < -threshold)) {
    change.outcome = Outcome::inconclusive;
    change.remarks.insert(change.remarks.begin(), "one point of a sweep");
  } else if (interval.low > threshold) {
    change.outcome = Outcome::slower;
  } else if (interval.high < -threshold) {
    change.outcome = Outcome::faster;
  } else if (interval.high > threshold || interval.low < -threshold) {
    change.outcome = Outcome::inconclusive;
    change.remarks.insert(change.remarks.begin(), doubt.cause());
  }
}

// Only the last digits of an error depend on how it was computed or printed.
bool is_larger(const Record& a, const Record& b, const char* measure) {
  const auto first = a.value(measure);
  const auto second = b.value(measure);
  const bool is_error = measure == measures_of_error.front();
  return first && second && *first > *second * (is_error ? 1 + 1e-9 : 1);
}

const char* first_larger(const Record& a, const Record& b) {
  const auto* measure = std::find_if(measures_of_error.begin(), measures_of_error.end(),
                                     [&](const char* name) { return is_larger(a, b, name); });
  return measure == measures_of_error.end() ? nullptr : *measure;
}

void compare_accuracy(Change& change) {
  const Record& before = *change.old_record;
  const Record& after = *change.new_record;
  const bool same_inputs = inputs_of(before) == inputs_of(after);
  const char* grown = first_larger(after, before);
  const char* shrunk = first_larger(before, after);
  for (const char* measure : {"max_distance", "max_error", shrunk, grown}) {
    if (measure != nullptr && before.value(measure) && after.value(measure)) change.metric = measure;
  }
  // Other inputs can find a worse case that was always there, unless the run that they are held to tried all.
  if (change.metric.empty()) {
    change.outcome = Outcome::not_compared;
  } else if (grown != nullptr) {
    change.outcome =
        same_inputs || before.coverage == "exhaustive" ? Outcome::larger_error : Outcome::inconclusive;
  } else if (shrunk != nullptr) {
    change.outcome =
        same_inputs || after.coverage == "exhaustive" ? Outcome::smaller_error : Outcome::inconclusive;
  } else if (same_inputs && before.digest != after.digest && !before.digest.empty() &&
             !after.digest.empty()) {
    change.outcome = Outcome::other_results;
    change.remarks.emplace_back("another digest");
  }
  if (!same_inputs) change.remarks.emplace_back("other inputs");
  remark_if_unlike(change, "library", before.provider_version, after.provider_version);
}

std::string account_of(const Record& record) {
  return to_string(record.status) + (record.message.empty() ? "" : ": " + record.message);
}

// For a pair that is not `ok` on both sides.
void compare_statuses(Change& change) {
  const Record* before = change.old_record;
  const Record* after = change.new_record;
  const bool failed_before = before != nullptr && before->failed();
  if (after != nullptr && after->failed()) {
    const bool is_known =
        failed_before && (after->status != Status::wrong || before->status == Status::wrong);
    if (!is_known) change.outcome = Outcome::new_failure;
    if (is_known && change.outcome != Outcome::larger_error) change.outcome = Outcome::still_failing;
  } else if (before == nullptr || after == nullptr) {
    change.outcome = before == nullptr ? Outcome::only_new : Outcome::only_old;
  } else if (change.outcome != Outcome::larger_error) {
    change.outcome = failed_before && after->status == Status::ok ? Outcome::mended : Outcome::not_compared;
  }
  if (after != nullptr && after->status != Status::ok) change.remarks.push_back(account_of(*after));
  if (before != nullptr && before->status != Status::ok &&
      (after == nullptr || after->status != before->status))
    change.remarks.push_back("was " + account_of(*before));
}

}  // namespace

Change change_between(const Record* old_record, const Record* new_record,
                      const Circumstances& circumstances) {
  Change change{old_record, new_record};
  const bool is_pair = old_record != nullptr && new_record != nullptr;
  const bool both_ok = is_pair && old_record->status == Status::ok && new_record->status == Status::ok;
  if (is_pair && new_record->kind == Kind::accuracy &&
      (both_ok || (old_record->value("max_error") && new_record->value("max_error")))) {
    compare_accuracy(change);
  } else if (both_ok) {
    compare_speed(change, circumstances);
  }
  if (!both_ok) compare_statuses(change);
  return change;
}

std::string inputs_of(const Record& record) {
  constexpr int usual_seed = 42;
  const Metric* seed = record.metric("seed");
  const Metric* count = record.metric("inputs");
  const Value drawn_with =
      seed != nullptr && record.coverage != "exhaustive" ? seed->value : Value(usual_seed);
  return formatted("{} {} {}", record.coverage, count == nullptr ? "" : count->value.to_string(),
                   drawn_with.to_string());
}

double work_of(const Record& record) {
  for (const char* rate : rates) {
    if (const auto value = positive(&record, rate)) return *value * positive(&record, "time").value_or(0);
  }
  return 0;
}

}  // namespace assay::report

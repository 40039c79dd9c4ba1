#include "harness/tuning.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace assay::harness {
namespace {

constexpr std::size_t most_leaders = 8;
// Points are timed one after another, and under a long load the clock can fall by a fifth.
constexpr double clearly_slow_from = 1.25;

double time_of(const Record& point) { return point.value("time").value_or(HUGE_VAL); }

}  // namespace

Params point_of(const Record& record, const Params& case_params) {
  return {record.params.begin() + static_cast<std::ptrdiff_t>(case_params.size()), record.params.end()};
}

Record summary_of(Record point, const Params& case_params) {
  const Params own = point_of(point, case_params);
  if (point.status != Status::ok) point.message = "at " + to_string(own) + ": " + point.message;
  if (point.metric("time") != nullptr) point.best = own;
  point.params = case_params;
  point.sweep_point = false;
  return point;
}

void Tuning::add(const Record& point) {
  ++points_;
  if (point.failed() && failed_++ == 0) first_failed_ = point;
  if (point.status == Status::skipped && skipped_++ == 0) first_skipped_ = point;
  if (point.status != Status::ok) return;
  const auto is_slower = [&](const Record& leader) { return time_of(leader) > time_of(point); };
  leaders_.insert(std::find_if(leaders_.begin(), leaders_.end(), is_slower), point);
  while (leaders_.size() > most_leaders || time_of(leaders_.back()) > clearly_slow_microseconds())
    leaders_.pop_back();
}

double Tuning::best_microseconds() const { return leaders_.empty() ? HUGE_VAL : time_of(leaders_.front()); }

double Tuning::clearly_slow_microseconds() const { return clearly_slow_from * best_microseconds(); }

std::optional<Record> Tuning::summary() const {
  if (first_failed_ && (needs_every_point_ || leaders_.empty()))
    return summary_of(*first_failed_, case_params_);
  if (!leaders_.empty()) return summary_with(leaders_.front());
  if (!first_skipped_) return std::nullopt;
  Record summary = summary_of(*first_skipped_, case_params_);
  summary.status = Status::error;
  summary.message = "no point could be launched; " + summary.message;
  return summary;
}

Record Tuning::summary_with(const Record& best) const {
  Record summary = summary_of(best, case_params_);
  if (skipped_ > 0) summary.metrics.push_back({"skipped_points", skipped_, ""});
  if (!first_failed_) return summary;
  summary.metrics.push_back({"failed_points", failed_, ""});
  summary.warn("failed_points", formatted("{} of {} points failed and cannot be the best; {}", failed_,
                                          points_, summary_of(*first_failed_, case_params_).message));
  return summary;
}

}  // namespace assay::harness

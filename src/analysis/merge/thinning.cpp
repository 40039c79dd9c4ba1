#include "analysis/merge/thinning.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "analysis/health/headlines.hpp"
#include "analysis/health/verdict.hpp"
#include "base/errors.hpp"

namespace assay::analysis {
namespace {

bool tells_of_the_worst(const Metric& metric) {
  static const std::set<std::string> always = {"max_error", "max_distance", "inputs", "seed"};
  return always.count(metric.name) > 0 || (metric.name != "sweep_time" && metric.value.to_string() != "0");
}

void trim_accuracy(Record& record, Kept kept) {
  if (kept >= Kept::no_binades) record.by_binade = std::vector<BinadeError>();
  if (kept < Kept::worst_errors) return;
  record.worst = std::vector<Example>();
  record.histogram = std::vector<DistanceCount>();
  std::vector<Metric> metrics;
  std::copy_if(record.metrics.begin(), record.metrics.end(), std::back_inserter(metrics), tells_of_the_worst);
  record.metrics = std::move(metrics);
}

void trim_speed(Record& record, Kept kept) {
  if (kept < Kept::no_binades) return;
  record.samples = std::vector<double>();
  record.kernels = std::vector<Kernel>();
  record.profile.reset();
  if (kept == Kept::worst_errors && record.warnings.empty()) record.series = std::vector<Series>();
}

// On some machines every record has a warning or meets the power cap. So those keep a record only at the
// first level of thinning.
bool bears_on_the_verdict(const Record& record, Kept kept) {
  if (record.status != Status::ok || !record.checked || record.disturbed || record.tests_condition)
    return true;
  if (record.warnings.empty() && record.throttle_reasons.empty()) return false;
  return kept == Kept::essentials || !findings_in({record}).empty();
}

}  // namespace

Kept less_than(Kept kept) {
  if (kept == Kept::worst_errors)
    throw UsageError(
        "these results do not fit one file, even cut to their essentials: merge fewer at a time");
  return static_cast<Kept>(static_cast<int>(kept) + 1);
}

void thin(std::vector<Record>& records, Kept kept) {
  if (kept == Kept::everything) return;
  const auto headlines = headlines_by_device(records);
  std::set<const Record*> leading;
  for (const auto& [device, figures] : headlines) {
    for (const auto& headline : figures) leading.insert(headline.record);
  }
  // A card with no headline is held to its peers in all of its times.
  const auto is_needed = [&](const Record& record) {
    return !record.sweep_point &&
           (leading.count(&record) > 0 || headlines.count(record.device.value_or(-1)) == 0 ||
            bears_on_the_verdict(record, kept));
  };
  std::vector<Record> left;
  for (auto& record : records) {
    const bool stays_whole = record.failed() || record.undecided || record.shard;
    if (!stays_whole && record.kind == Kind::speed) {
      if (!is_needed(record)) continue;
      trim_speed(record, kept);
    }
    if (!stays_whole && record.kind == Kind::accuracy) trim_accuracy(record, kept);
    left.push_back(std::move(record));
  }
  records = std::move(left);
}

std::size_t rough_bytes(const Record& record) {
  std::size_t bytes = 130 + record.name.size() + record.message.size() + 14 * record.params.size() +
                      90 * record.metrics.size() + 7 * record.samples.size() + 14 * record.by_binade.size() +
                      30 * record.histogram.size() + 90 * (record.worst.size() + record.failures.size());
  for (const auto& kernel : record.kernels) bytes += 120 + kernel.name.size();
  bytes += 500 * record.causes.size() + (record.profile ? 500 + 4000 * record.profile->kernels.size() : 0);
  for (const auto& series : record.series) bytes += 40 + 6 * series.values.size();
  for (const auto& key : record.further_keys) bytes += key.name.size() + key.value.to_string().size();
  return bytes;
}

std::string note_on(Kept kept) {
  std::string note =
      "To stay within the limit of a file, this one keeps only the records that verdicts rest on";
  if (kept == Kept::no_binades)
    note += ", without the samples, kernels and errors by binade of those that passed";
  if (kept == Kept::worst_errors) note += ", and of those that passed only the figures and the digest";
  return note + ". The rest is in the files that were merged.";
}

}  // namespace assay::analysis

#include "report/merge/thinning.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "report/headlines.hpp"
#include "result/exit_code.hpp"

namespace assay::report {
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

}  // namespace

Kept less_than(Kept kept) {
  if (kept == Kept::worst_errors)
    throw UsageError(
        "these results do not fit one file, even cut to their essentials: merge fewer at a time");
  return static_cast<Kept>(static_cast<int>(kept) + 1);
}

void thin(std::vector<Record>& records, Kept kept) {
  if (kept == Kept::everything) return;
  std::set<const Record*> headlines;
  for (const auto& [device, figures] : headlines_by_device(records)) {
    for (const auto& headline : figures) headlines.insert(headline.record);
  }
  std::vector<Record> left;
  for (auto& record : records) {
    if (record.kind == Kind::speed && !record.failed() && headlines.count(&record) == 0) continue;
    if (record.kind == Kind::accuracy && !record.failed() && !record.shard) trim_accuracy(record, kept);
    left.push_back(std::move(record));
  }
  records = std::move(left);
}

std::size_t rough_bytes(const Record& record) {
  std::size_t bytes = 130 + record.name.size() + record.message.size() + 14 * record.params.size() +
                      60 * record.metrics.size() + 7 * record.samples.size() + 14 * record.by_binade.size() +
                      30 * record.histogram.size() + 90 * (record.worst.size() + record.failures.size());
  for (const auto& kernel : record.kernels) bytes += 120 + kernel.name.size();
  for (const auto& series : record.series) bytes += 40 + 6 * series.values.size();
  return bytes;
}

std::string note_on(Kept kept) {
  std::string note =
      "To stay within the limit of a file, this one keeps only the headline, accuracy and failed records";
  if (kept == Kept::no_binades) note += ", and no errors by binade of functions that passed";
  if (kept == Kept::worst_errors) note += ", and of functions that passed only the errors and the digest";
  return note + ". The rest is in the files that were merged.";
}

}  // namespace assay::report

#include "accuracy/assess.hpp"

#include <array>
#include <cmath>

#include "accuracy/audit.hpp"
#include "accuracy/bounds.hpp"
#include "os/host.hpp"
#include "result/text.hpp"

namespace assay::accuracy {
namespace {

constexpr std::array<const char*, fault_kinds> fault_names = {"wrong_nan", "wrong_inf", "flushed",
                                                              "wrong_zero_sign"};

std::vector<Metric> metrics_of(const Swept& swept, const Witnesses& witnesses) {
  const Tally& tally = swept.tally;
  std::vector<Metric> metrics;
  if (tally.inputs() > tally.counts.by_fault[static_cast<int>(Fault::wrong_nan)]) {
    metrics.push_back(
        {"max_distance", witnesses.worst_distance ? witnesses.worst_distance->verdict.distance : 0, "ulp"});
  }
  if (witnesses.worst_error) metrics.push_back({"max_error", witnesses.worst_error->verdict.error, "ulp"});
  metrics.push_back({"inputs", tally.inputs(), ""});
  metrics.push_back({"misrounded", tally.misrounded(), ""});
  for (int kind = 0; kind < fault_kinds; ++kind)
    metrics.push_back({fault_names.at(kind), tally.counts.by_fault[kind], ""});
  metrics.push_back({"undecided", 0, ""});  // MPFR settles every input of a built-in function
  metrics.push_back({"settled_by_mpfr", swept.settled_by_mpfr, ""});
  return metrics;
}

std::vector<Example> examples_of(const Witnesses& witnesses) {
  std::vector<Example> examples;
  const auto add = [&](const char* name, const std::optional<Witness>& witness) {
    if (witness)
      examples.push_back({name,
                          {hexadecimal(witness->input)},
                          hexadecimal(witness->got),
                          hexadecimal(witness->verdict.expected)});
  };
  add("max_error", witnesses.worst_error);
  add("max_distance", witnesses.worst_distance);
  for (int kind = 0; kind < fault_kinds; ++kind) add(fault_names.at(kind), witnesses.by_fault[kind]);
  add("special_case", witnesses.wrong_special_case);
  return examples;
}

std::vector<DistanceCount> histogram_of(const Tally& tally) {
  std::vector<DistanceCount> histogram;
  for (std::uint64_t from = 0, bucket = 0; bucket < distance_buckets; ++bucket) {
    const std::uint64_t next = from < single_distances ? from + 1 : 2 * from;
    if (tally.counts.by_distance[bucket] > 0)
      histogram.push_back({from, next - 1, tally.counts.by_distance[bucket]});
    from = next;
  }
  return histogram;
}

std::vector<BinadeError> binade_errors_of(const Witnesses& witnesses) {
  std::vector<BinadeError> errors;
  for (const auto& witness : witnesses.by_binade) {
    const auto exponent =
        static_cast<int>(binade_of(witness.input & ~gpu::F32::sign)) - gpu::F32::max_exponent;
    errors.push_back(
        {(witness.input & gpu::F32::sign) != 0, exponent, std::round(witness.verdict.error * 1e4) / 1e4});
  }
  return errors;
}

}  // namespace

void assess(Subject& subject, const Function& function, const Inputs& inputs, const Bound& bound,
            const Progress& progress, Record& record) {
  const double start = os::steady_seconds();
  const Swept swept = sweep(subject, function, inputs, progress);
  const Witnesses witnesses = audit(subject, function, inputs, swept.tally);

  record.checked = true;
  record.coverage = inputs.is_exhaustive() ? "exhaustive" : "sampled";
  record.bound = bound;
  record.digest = formatted("{:016x}", swept.tally.digest);
  record.metrics = metrics_of(swept, witnesses);
  record.metrics.push_back({"sweep_time", std::round((os::steady_seconds() - start) * 1e6), "us"});
  record.worst = examples_of(witnesses);
  record.histogram = histogram_of(swept.tally);
  record.by_binade = binade_errors_of(witnesses);
  if (const auto reason = breach(witnesses, bound)) {
    record.status = Status::wrong;
    record.message = *reason;
  }
}

}  // namespace assay::accuracy

#include "accuracy/assess.hpp"

#include <array>
#include <cmath>

#include "accuracy/audit.hpp"
#include "accuracy/exact.hpp"
#include "accuracy/shards.hpp"
#include "accuracy/types.hpp"
#include "accuracy/witnesses.hpp"
#include "os/host.hpp"
#include "result/numbers.hpp"
#include "result/text.hpp"

namespace assay::accuracy {
namespace {

constexpr std::array<const char*, fault_kinds> fault_names = {"wrong_nan", "wrong_inf", "flushed",
                                                              "wrong_zero_sign"};
constexpr std::array<const char*, 3> coverage_names = {"exhaustive", "sampled", "searched"};

std::vector<Metric> metrics_of(const Plan& plan, const Findings& findings, const Witnesses& witnesses) {
  std::vector<Metric> metrics;
  if (findings.with_distance() > 0 || witnesses.worst_distance)
    metrics.push_back(
        {"max_distance", witnesses.worst_distance ? witnesses.worst_distance->verdict.distance : 0, "ulp"});
  if (witnesses.worst_error) metrics.push_back({"max_error", witnesses.worst_error->verdict.error, "ulp"});
  metrics.push_back({"inputs", findings.inputs(), ""});
  metrics.push_back({"misrounded", findings.misrounded(), ""});
  for (int kind = 0; kind < fault_kinds; ++kind)
    metrics.push_back({fault_names.at(kind), findings.counts.at(counted::first_fault + kind), ""});
  if (plan.rule.flushes) metrics.push_back({"flushed_inputs", findings.counts[counted::flushed_input], ""});
  metrics.push_back({"over_bound", findings.counts[counted::over_bound], ""});
  metrics.push_back({"undecided", findings.undecided, ""});
  metrics.push_back({"settled_by_mpfr", findings.settled_by_mpfr, ""});
  if (plan.coverage != Coverage::exhaustive) metrics.push_back({"seed", plan.inputs.seed, ""});
  metrics.push_back({"sweep_time", static_cast<double>(findings.microseconds), "us"});
  return metrics;
}

Example example_of(const char* name, const Witness& witness, const Reference& reference, const Plan& plan) {
  const Format& format = plan.inputs.format;
  const Verdict& verdict = witness.verdict;
  const Exact exact = reference.exact(format.decode(witness.input.x), format.decode(witness.input.y));
  Example example{name,
                  {hexadecimal(plan.type, witness.input.x)},
                  hexadecimal(plan.type, witness.got),
                  hexadecimal(plan.type, verdict.expected),
                  decimal(exact.estimate, format.width == 64 ? 24 : 15)};
  if (plan.inputs.has_y()) example.input.push_back(hexadecimal(plan.type, witness.input.y));
  if (verdict.has_error) example.error = verdict.error;
  if (verdict.fault != Fault::wrong_nan && verdict.excuse == Excuse::none)
    example.distance = verdict.distance;
  return example;
}

void add_examples(const Witnesses& witnesses, const Reference& reference, const Plan& plan, Record& record) {
  const auto add = [&](const char* name, const std::optional<Witness>& witness) {
    if (witness) record.worst.push_back(example_of(name, *witness, reference, plan));
  };
  add("max_error", witnesses.worst_error);
  add("max_distance", witnesses.worst_distance);
  for (int kind = 0; kind < fault_kinds; ++kind) add(fault_names.at(kind), witnesses.by_fault[kind]);
  add("special_case", witnesses.wrong_special_case);
  add("over_bound", witnesses.over_bound);
  add("at", witnesses.only_input);
  for (const Witness& failure : witnesses.failures)
    record.failures.push_back(example_of("over_bound", failure, reference, plan));
}

std::vector<DistanceCount> histogram_of(const Findings& findings) {
  std::vector<DistanceCount> histogram;
  for (std::uint64_t from = 0, bucket = 0; bucket < distance_buckets; ++bucket) {
    const std::uint64_t next = from < single_distances ? from + 1 : 2 * from;
    if (findings.counts.at(bucket) > 0) histogram.push_back({from, next - 1, findings.counts.at(bucket)});
    from = next;
  }
  return histogram;
}

std::vector<BinadeError> binade_errors_of(const Witnesses& witnesses, const Format& format) {
  std::vector<BinadeError> errors;
  for (const auto& [input, got, verdict] : witnesses.by_binade) {
    const auto exponent = static_cast<int>(format.binade_of(format.size_of(input.x))) - format.max_exponent;
    errors.push_back({format.is_negative(input.x), exponent,
                      verdict.error < 1e12 ? std::round(verdict.error * 1e4) / 1e4 : verdict.error});
  }
  return errors;
}

}  // namespace

void assess(Subject& subject, const Reference& reference, const Plan& plan, const Progress& progress,
            Record& record) {
  const double start = os::steady_seconds();
  const Shard shard = record.shard.value_or(Shard{});
  Findings findings = sweep(subject, reference, plan, shard, progress);
  audit(subject, reference, plan, findings);
  if (shard.index > 0) findings.specials.clear();
  if (findings.undecided > 0) sample_the_undecided(subject, reference, plan, [&] { progress(1); }, findings);
  findings.microseconds = std::llround((os::steady_seconds() - start) * 1e6);
  record.warnings.insert(record.warnings.end(), subject.warnings.begin(), subject.warnings.end());
  conclude(reference, plan, findings, record);
  if (record.shard) record.shard->findings = shard_text(plan, findings);
}

void conclude(const Reference& reference, const Plan& plan, const Findings& findings, Record& record) {
  const Witnesses witnesses = witnesses_of(reference, plan, findings);
  record.checked = true;
  record.coverage = coverage_names.at(static_cast<std::size_t>(plan.coverage));
  record.digest = formatted("{:016x}", findings.digest);
  record.metrics = metrics_of(plan, findings, witnesses);
  add_examples(witnesses, reference, plan, record);
  record.histogram = histogram_of(findings);
  record.by_binade = binade_errors_of(witnesses, plan.inputs.format);
  if (findings.undecided > 0)
    record.warnings.push_back(
        formatted("the reference could not be settled for {} of {} inputs, which were not judged",
                  with_commas(findings.undecided), with_commas(findings.inputs())));
  if (findings.undecided > 0 && findings.undecided == findings.inputs()) record.checked = false;
  if (const auto reason = breach(witnesses, plan)) {
    record.status = Status::wrong;
    record.message = *reason;
  }
}

}  // namespace assay::accuracy

// Whether a function's errors have grown, on as many inputs as before.
#include <array>
#include <cmath>

#include "analysis/compare/change.hpp"
#include "base/text.hpp"

namespace assay::analysis {
namespace {

constexpr std::array<const char*, 4> errors = {"max_error", "max_distance", "sum_error",
                                               "promoted_sum_error"};
// Earlier releases and thinned files lack these.
constexpr std::array<const char*, 2> sizes = {"max_absolute_error", "max_relative_error"};
// A thinned file leaves out a count that is zero.
constexpr std::array<const char*, 4> fault_counts = {"wrong_nan", "wrong_inf", "flushed", "wrong_zero_sign"};

// Other inputs can find a worse case that was always there. So a change counts only on the same inputs, or if
// the run with the smaller error was exhaustive.
Outcome outcome_of(const Record& before, const Record& after, double from, double to) {
  const bool same_inputs = inputs_of(before) == inputs_of(after);
  if (to > from)
    return same_inputs || before.coverage == "exhaustive" ? Outcome::larger_error : Outcome::undecided;
  if (to < from)
    return same_inputs || after.coverage == "exhaustive" ? Outcome::smaller_error : Outcome::ungated;
  return Outcome::unchanged;
}

Judgement judge_error(const Record& before, const Record& after, const std::string& name) {
  if (after.metric(name) == nullptr) return {Outcome::missing, "it has no " + name};
  const double from = before.value(name).value_or(NAN);
  const double to = after.value(name).value_or(NAN);
  if (!(to >= 0)) return {Outcome::new_failure, name + " is " + after.metric(name)->text()};
  if (!(from >= 0)) return {Outcome::undecided, "the old run has no valid " + name};
  // The last digits of an error depend on how it was computed or printed. The sizes are ranked to 20 bits.
  const double slack = name == "max_error" ? 1 + 1e-9 : 1 + 0x1p-19;
  const bool is_same = name != "max_distance" && to <= from * slack && from <= to * slack;
  return {is_same ? Outcome::unchanged : outcome_of(before, after, from, to), "", name};
}

Judgement judge_faults(const Record& before, const Record& after, const std::string& name) {
  const double to = after.value(name).value_or(0);
  if (!(to >= 0)) return {Outcome::new_failure, name + " is " + after.metric(name)->text()};
  const Outcome outcome = outcome_of(before, after, before.value(name).value_or(0), to);
  if (before.metric(name) != nullptr && after.metric(name) != nullptr) return {outcome, "", name};
  return {outcome, outcome == Outcome::unchanged ? "" : formatted("{} is now {:.0f}", name, to)};
}

Judgement judge_coverage(const Record& before, const Record& after) {
  const auto judged_in = [](const Record& record) {
    return record.value("inputs").value_or(0) - record.value("undecided").value_or(0);
  };
  const bool same_inputs = inputs_of(before) == inputs_of(after);
  // Another seed or search leaves a few more or fewer inputs undecided by chance.
  const double share_needed = same_inputs || before.coverage == "exhaustive" ? 1 : 0.99;
  if (judged_in(after) >= share_needed * judged_in(before))
    return {Outcome::unchanged, same_inputs ? "" : "other inputs"};
  return {Outcome::missing, formatted("inputs judged {:.0f} -> {:.0f}", judged_in(before), judged_in(after))};
}

// A library's function is known by its name and version. A user's is known only by the digest of its code.
bool is_same_code(const Record& before, const Record& after) {
  const bool is_of_a_user = find(after.params, "against") != nullptr;
  return before.provider_version == after.provider_version && before.platform == after.platform &&
         before.code_digest == after.code_digest && (!is_of_a_user || !after.code_digest.empty());
}

Judgement judge_digests(const Record& before, const Record& after) {
  if (before.digest.empty() || after.digest.empty() || before.digest == after.digest ||
      inputs_of(before) != inputs_of(after))
    return {};
  if (is_same_code(before, after))
    return {Outcome::irreproducible, "other result bits from the same code and inputs"};
  return {Outcome::other_results, "another digest"};
}

}  // namespace

Judgements judge_accuracy(const Record& before, const Record& after) {
  Judgements judgements;
  // A range of NaNs alone has no error in either run.
  for (const char* name : errors) {
    if (before.metric(name) != nullptr || after.metric(name) != nullptr)
      judgements.push_back(judge_error(before, after, name));
  }
  if (judgements.empty() && before.value("wrong_nan").value_or(0) == 0)
    judgements.push_back({Outcome::undecided, "neither run has an error"});
  for (const char* name : sizes) {
    if (before.metric(name) != nullptr && after.metric(name) != nullptr)
      judgements.push_back(judge_error(before, after, name));
  }
  for (const char* name : fault_counts) judgements.push_back(judge_faults(before, after, name));
  judgements.push_back(judge_coverage(before, after));
  judgements.push_back(judge_digests(before, after));
  return judgements;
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

}  // namespace assay::analysis

#include "accuracy/sweep/audit.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "accuracy/catalog/types.hpp"
#include "accuracy/exact/exact.hpp"
#include "accuracy/judge/host_judge.hpp"
#include "accuracy/sweep/edges.hpp"
#include "base/os/host.hpp"
#include "base/text.hpp"

namespace assay::accuracy {
namespace {

constexpr double random_inputs = 1024;
// Spread over all floats, this many inputs hit every run that is too long for MPFR to settle.
constexpr double random_inputs_if_undecided = 8192;

std::vector<Input> random_sample(Inputs sample, double most) {
  sample.way = Inputs::Way::strata;
  sample.count = static_cast<std::uint64_t>(std::min(most, sample.domain.size()));
  ++sample.seed;
  std::vector<Input> inputs(sample.count);
  for (std::uint64_t i = 0; i < sample.count; ++i) inputs[i] = sample.at(i);
  return inputs;
}

[[noreturn]] void report_disagreement(const Reference& reference, const Plan& plan, Input input,
                                      const Probe& probe) {
  const Format& format = plan.inputs.format;
  const std::string y = plan.inputs.has_y() ? ", " + hexadecimal(plan.type, input.y) : "";
  const Estimate ours = plan.inputs.formats().has_doubles() ? probe.precise : Estimate{{probe.rough.value}};
  const Estimate exact = reference.exact(format.decode(input.x), format.decode(input.y)).estimate;
  throw std::runtime_error(
      formatted("the reference disagrees with MPFR at {}{}: ({:a} + {:a}) 2^{} against ({:a} + {:a}) 2^{}",
                hexadecimal(plan.type, input.x), y, ours.value.hi, ours.value.lo, ours.scale, exact.value.hi,
                exact.value.lo, exact.scale));
}

// A reference that is computed in bulk has no second opinion. It is told its own values at the inputs that
// the record will show.
void remember_values(Subject& subject, const Reference& reference, const Plan& plan,
                     std::vector<Input> inputs) {
  const Format& format = plan.inputs.format;
  for (std::size_t i = 0, given = inputs.size(); plan.rule.flushes && i < given; ++i)
    inputs.push_back({format.flushed(inputs[i].x), format.flushed(inputs[i].y)});
  const std::vector<Probe> probes = subject.probe(InputList(plan.inputs, inputs).inputs());
  for (std::size_t i = 0; i < inputs.size(); ++i)
    reference.remember(format.decode(inputs[i].x), format.decode(inputs[i].y), probes[i].rough.value);
}

}  // namespace

bool agrees_with_mpfr(const Reference& reference, const Formats& formats, Input input, const Probe& probe) {
  // Judging a result that is one step off also tests the size of the ulp.
  const Bits got = judge_probe(reference, formats, input, 0, probe).expected ^ 1U;
  const Verdict ours = judge_probe(reference, formats, input, got, probe);
  if (!ours.is_certain) return true;
  const Verdict truth = judge_exactly(reference, formats, {}, input, got);
  const double rounding = formats.results.width == 64 ? 0x1p-45 : 0x1p-27;
  return !truth.is_certain ||
         (ours.expected == truth.expected &&
          (!truth.has_error || std::abs(ours.error - truth.error) <= ours.doubt + rounding));
}

void audit(Subject& subject, const Reference& reference, const Plan& plan, Findings& findings) {
  for (const Input& input : special_cases(plan.inputs)) findings.specials.push_back({input});
  if (plan.shows_its_input) findings.specials = {{plan.inputs.at(0)}};
  std::vector<Finding*> wanting;
  wanting.reserve(findings.specials.size() + findings.worst.size());
  for (auto& special : findings.specials) wanting.push_back(&special);
  for (auto& [kind, finding] : findings.worst) wanting.push_back(&finding);

  std::vector<Input> inputs;
  inputs.reserve(wanting.size());
  for (const Finding* finding : wanting) inputs.push_back(finding->input);
  for (const Input& input : random_sample(plan.inputs, random_inputs)) inputs.push_back(input);

  const std::vector<Probe> probes = subject.probe(InputList(plan.inputs, inputs).inputs());
  for (std::size_t i = 0; i < wanting.size(); ++i) wanting[i]->got = probes[i].got;
  if (reference.in_bulk() != nullptr) {
    inputs.resize(wanting.size());
    for (const Finding& failure : findings.failures) inputs.push_back(failure.input);
    remember_values(subject, reference, plan, inputs);
    return;
  }
  in_parallel_with_mpfr(inputs.size(), [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      if (!agrees_with_mpfr(reference, plan.inputs.formats(), inputs[i], probes[i]))
        report_disagreement(reference, plan, inputs[i], probes[i]);
    }
  });
}

void sample_the_undecided(Subject& subject, const Reference& reference, const Plan& plan,
                          const std::function<void()>& on_step, Findings& findings) {
  const Formats formats = plan.inputs.formats();
  const std::vector<Input> inputs = random_sample(plan.inputs, random_inputs_if_undecided);
  const std::vector<Probe> probes = subject.probe(InputList(plan.inputs, inputs).inputs());
  std::vector<Verdict> verdicts(inputs.size());
  const std::size_t at_once = std::size_t{64} * os::core_count();
  for (std::size_t done = 0; done < inputs.size(); done += at_once) {
    in_parallel_with_mpfr(std::min(at_once, inputs.size() - done), [&](std::size_t first, std::size_t last) {
      for (std::size_t i = done + first; i < done + last; ++i) {
        if (!judge_probe(reference, formats, inputs[i], probes[i].got, probes[i], plan.rule.rounding)
                 .is_certain)
          verdicts[i] = judge_exactly(reference, formats, plan.rule, inputs[i], probes[i].got);
      }
    });
    on_step();
  }
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (verdicts[i].is_certain && !verdicts[i].is_right())
      findings.specials.push_back({inputs[i], probes[i].got});
  }
}

}  // namespace assay::accuracy

#include "accuracy/audit.hpp"

#include <cmath>
#include <map>
#include <stdexcept>

#include "accuracy/exact.hpp"
#include "result/text.hpp"

namespace assay::accuracy {
namespace {

using gpu::F32;

constexpr std::uint64_t random_inputs = 1024;
constexpr std::uint32_t special_inputs[] = {
    0, F32::sign, F32::infinity, F32::sign | F32::infinity, F32::one, F32::sign | F32::one};

struct Recomputed {
  Witness witness;
  Exact exact;
};

bool agrees(double reference, double exact) {
  if (std::isnan(reference) || std::isnan(exact)) return std::isnan(reference) && std::isnan(exact);
  if (std::signbit(reference) != std::signbit(exact)) return false;
  // Far outside the range of floats, a double may overflow or underflow sooner than MPFR.
  const auto both = [&](auto test) { return test(std::abs(reference)) && test(std::abs(exact)); };
  if (both([](double size) { return size > 0x1p500; }) || both([](double size) { return size < 0x1p-500; }))
    return true;
  return std::abs(reference - exact) <= reference_band * std::abs(exact) &&
         (std::abs(reference) < 1) == (std::abs(exact) < 1);
}

// Annex F of the C standard fixes the result at the infinities, the exact one at the zeros, and zeros and
// poles at 1 and -1.
bool is_fixed(std::uint32_t input, const Exact& exact) {
  const double x = F32::decode(input);
  return std::isinf(x) || (exact.is_whole_truth && (x == 0 || exact.value == 0 || std::isinf(exact.value)));
}

std::vector<std::uint32_t> inputs_to_audit(const Inputs& inputs, const Tally& tally) {
  std::vector<std::uint32_t> chosen(std::begin(special_inputs), std::end(special_inputs));
  for (std::uint64_t i = 0; i < std::min(random_inputs, inputs.count); ++i)
    chosen.push_back(
        inputs.at(static_cast<std::uint32_t>(gpu::random_bits(inputs.seed + 1, i) % inputs.count)));
  chosen.push_back(input_in(tally.worst_distance));
  for (const Key key : tally.worst_fault) chosen.push_back(input_in(key));
  for (const Key key : tally.worst_error) {
    if (key != 0) chosen.push_back(input_in(key));
  }
  return chosen;
}

std::map<std::uint32_t, Recomputed> recompute(Subject& subject, const Function& function,
                                              const std::vector<std::uint32_t>& inputs) {
  const std::vector<Probe> probes = subject.probe(inputs);
  const std::vector<Exact> exact = exact_values(function, inputs);
  std::map<std::uint32_t, Recomputed> by_input;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!agrees(probes[i].reference, exact[i].value)) {
      throw std::runtime_error(formatted("the reference disagrees with MPFR at {}: {:a} against {:a}",
                                         hexadecimal(inputs[i]), probes[i].reference, exact[i].value));
    }
    by_input[inputs[i]] = {{inputs[i], probes[i].got, judge<F32>(probes[i].got, exact[i].value)}, exact[i]};
  }
  return by_input;
}

// A score keeps 24 bits of an error, and the reference's band is 2^-22 of an ulp.
bool has_scored_error(const Verdict& verdict, Key key) {
  return verdict.has_error &&
         std::abs(verdict.error - error_scored(score_in(key))) <= 0x1p-21 * (1 + verdict.error);
}

// A result that has been seen counts among the worst, even if the sample missed it.
void add_unsampled(const Witness& seen, Witnesses& witnesses) {
  const auto keep_worse = [&](std::optional<Witness>& worst, auto measure) {
    if (!worst || seen.verdict.*measure > worst->verdict.*measure) worst = seen;
  };
  if (seen.verdict.has_error) keep_worse(witnesses.worst_error, &Verdict::error);
  if (seen.verdict.distance > 0) keep_worse(witnesses.worst_distance, &Verdict::distance);
  if (seen.verdict.fault != Fault::none)
    keep_worse(witnesses.by_fault[static_cast<int>(seen.verdict.fault)], &Verdict::distance);
}

}  // namespace

std::string hexadecimal(std::uint32_t bits) {
  const double value = F32::decode(bits);
  return std::isnan(value) ? "nan" : formatted("{:a}", value);
}

std::string Witness::text() const {
  return formatted("f({}) is {}, expected {}", hexadecimal(input), hexadecimal(got),
                   hexadecimal(verdict.expected));
}

Witnesses audit(Subject& subject, const Function& function, const Inputs& inputs, const Tally& tally) {
  const auto recomputed = recompute(subject, function, inputs_to_audit(inputs, tally));
  const auto confirm = [&](Key key, auto matches) {
    const Witness& witness = recomputed.at(input_in(key)).witness;
    if (matches(witness.verdict)) return witness;
    throw std::runtime_error(
        "a worst case did not repeat under audit, so the function or the hardware is erratic: now " +
        witness.text());
  };

  Witnesses witnesses;
  Key worst_error = 0;
  for (const Key key : tally.worst_error) {
    if (key == 0) continue;
    witnesses.by_binade.push_back(
        confirm(key, [&](const Verdict& verdict) { return has_scored_error(verdict, key); }));
    if (key > worst_error) witnesses.worst_error = witnesses.by_binade.back();
    worst_error = std::max(worst_error, key);
  }
  if (const Key key = tally.worst_distance; key != 0) {
    witnesses.worst_distance =
        confirm(key, [&](const Verdict& verdict) { return verdict.distance == score_in(key); });
  }
  for (int kind = 0; kind < fault_kinds; ++kind) {
    if (tally.worst_fault[kind] == 0) continue;
    witnesses.by_fault[kind] = confirm(tally.worst_fault[kind], [&](const Verdict& verdict) {
      return verdict.fault == static_cast<Fault>(kind);
    });
  }
  for (const std::uint32_t input : special_inputs) {
    const auto& [witness, exact] = recomputed.at(input);
    const bool is_wrong = witness.verdict.distance != 0 || witness.verdict.fault != Fault::none;
    if (!is_wrong || !inputs.spans(input)) continue;
    if (is_fixed(input, exact)) witnesses.wrong_special_case = witness;
    if (!inputs.is_exhaustive()) add_unsampled(witness, witnesses);
  }
  return witnesses;
}

}  // namespace assay::accuracy

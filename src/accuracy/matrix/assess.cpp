#include "accuracy/matrix/assess.hpp"

#include <algorithm>
#include <array>

#include "accuracy/matrix/finder.hpp"
#include "accuracy/matrix/long_sums.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "gpu/device.hpp"

namespace assay::matrix {
namespace {

using Role = Metric::Role;

void add(Record& record, Role role, const char* name, const Value& value, const char* unit = "") {
  Metric& metric = record.metrics.emplace_back(Metric{name, value, unit});
  metric.role = role;
  if (role == Role::result) metric.better = Better::lower;
}

const char* name_of(Rounding rounding) {
  constexpr std::array names = {"toward_zero", "nearest_even", "down", "up"};
  return names.at(static_cast<std::size_t>(rounding));
}

void add_parameters(const Fit& fit, Record& record) {
  if (!fit.model) return;
  const Model& model = *fit.model;
  const auto detail = [&](const char* name, const Value& value) { add(record, Role::detail, name, value); };
  detail("block", model.block);
  detail("run", model.run);
  detail("fraction_bits", model.fraction_bits);
  detail("sum_bits", model.sum_bits);
  detail("term_rounding", name_of(model.term_rounding));
  detail("rounding", name_of(model.sum_rounding));
  detail("c_added", model.adds_c_last ? "last" : "first");
  if (!fit.is_exact) return;
  constexpr std::array treatments = {"kept", "normalised", "flushed"};
  detail("subnormal_inputs", treatments.at(static_cast<std::size_t>(model.subnormal_inputs)));
  detail("subnormal_sums", model.flushes_sums ? "flushed" : "kept");
  // Only a type with the range of a float can bring a sum of products to either end of it.
  if (format_of(model.type).max_exponent < 64) return;
  detail("underflow", model.keeps_sign_of_underflow ? "signed_zero" : "positive_zero");
  detail("overflow", model.saturates ? "saturates" : "infinity");
  if (model.least_exponent != no_least_exponent) detail("least_exponent", model.least_exponent);
}

std::string hexadecimal(double value) { return formatted("{:a}", value); }

Example example_of(const Model& model, const Mismatch& mismatch) {
  const Format format = format_of(model.type);
  Example example{"mismatch", {}, hexadecimal(mismatch.result), hexadecimal(predict(model, mismatch.dot))};
  for (const Line& line : {mismatch.dot.a, mismatch.dot.b}) {
    for (int k = 0; k < model.depth; ++k)
      example.input.push_back(hexadecimal(format.decode(element_of(line, format.width, k))));
  }
  example.input.push_back(hexadecimal(mismatch.dot.c));
  return example;
}

// Proves in parts, since a long silence passes for a hang.
Proof prove(const Unit& unit, const Model& model, const Settings& settings, const Progress& progress) {
  constexpr std::uint64_t most_at_once = std::uint64_t{1} << 28U;
  Proof whole;
  for (std::uint64_t asked = 0; asked < settings.samples; asked += most_at_once) {
    const Proof part = unit.prove(model, std::min(most_at_once, settings.samples - asked),
                                  gpu::random_bits(settings.seed, asked));
    whole.inputs += part.inputs;
    whole.mismatches += part.mismatches;
    if (!whole.example) whole.example = part.example;
    progress(std::min(1.0, static_cast<double>(whole.inputs) / static_cast<double>(settings.samples)));
  }
  return whole;
}

// Returns a sentence if the unit now gives another result for any of these operands, or an empty string.
std::string contradiction(const Unit& unit, const std::vector<Mismatch>& seen) {
  std::vector<Dot> dots;
  dots.reserve(seen.size());
  for (const Mismatch& one : seen) dots.push_back(one.dot);
  const std::vector<float> again = unit.compute(dots);
  for (std::size_t i = 0; i < seen.size(); ++i) {
    if (!same_result(seen[i].result, again.at(i)))
      return formatted("the hardware is erratic: the same operands gave {} and then {}",
                       hexadecimal(seen[i].result), hexadecimal(again[i]));
  }
  return "";
}

// A fault can be why no model fits. The second order sends each dot product to another part of the card.
std::string contradiction_in_another_order(const Unit& unit, std::uint64_t seed) {
  const std::vector<Dot> dots = draw_dots(unit, Reach::ordinary, 1 << 15, seed);
  const std::vector<float> results = unit.compute(dots);
  std::vector<Mismatch> seen;
  for (std::size_t i = dots.size(); i-- > 0;) seen.push_back({dots[i], results.at(i)});
  return contradiction(unit, seen);
}

struct Outcome {
  Fit fit;
  Proof proof;
  std::string fault;
};

// A mismatch that repeats may only show that the finder chose between two models on too little evidence.
Outcome find_and_prove(const Unit& unit, const Settings& settings, const Progress& progress) {
  constexpr std::size_t most_corrections = 3;
  Outcome outcome{find_model(unit)};
  std::vector<Dot> mismatched;
  while (outcome.fit.model) {
    outcome.proof = prove(unit, *outcome.fit.model, settings, progress);
    if (!outcome.proof.example) return outcome;
    outcome.fault = contradiction(unit, {*outcome.proof.example});
    if (!outcome.fault.empty()) return outcome;
    mismatched.push_back(outcome.proof.example->dot);
    const Fit better = find_model(unit, mismatched);
    if (!better.is_exact || mismatched.size() > most_corrections) break;
    outcome.fit = better;
  }
  outcome.fault = contradiction_in_another_order(unit, settings.seed);
  return outcome;
}

std::string why_undecided(const Outcome& outcome) {
  if (!outcome.fit.model) return "no model fits: this unit does not add in any way that Assay knows";
  if (outcome.proof.mismatches == 0) return "no model fits at the ends of the range";
  return formatted("no model fits: the nearest one misses {} of {} dot products",
                   with_commas(outcome.proof.mismatches), with_commas(outcome.proof.inputs));
}

}  // namespace

Params Settings::params() const { return {{"samples", samples}, {"seed", seed}}; }

Settings Settings::from(const Params& params) {
  Settings settings;
  if (const Value* samples = find(params, "samples")) settings.samples = samples->as<std::uint64_t>();
  if (const Value* seed = find(params, "seed")) settings.seed = seed->as<std::uint64_t>();
  return settings;
}

Record subject_for(Element type, const std::string& instruction) {
  Record record{Kind::accuracy, "matrix", {{"type", to_string(type)}, {"instruction", instruction}}};
  record.bound = Bound{"model", "mismatches", 0, "every result has the model's bits"};
  return record;
}

void assess(const Unit& unit, const Settings& settings, const Progress& progress, Record& record) {
  const Outcome outcome = find_and_prove(unit, settings, progress);
  const auto& [fit, proof, fault] = outcome;
  record.checked = true;
  record.coverage = "sampled";
  add_parameters(fit, record);
  if (fit.model) {
    add(record, Role::statistic, "inputs", proof.inputs);
    add(record, Role::result, "mismatches", proof.mismatches);
    add(record, Role::detail, "seed", settings.seed);
    if (proof.example) record.worst.push_back(example_of(*fit.model, *proof.example));
  }
  const LongSums sums = long_sums(unit);
  add(record, Role::result, "sum_error", 100 * sums.error, "%");
  add(record, Role::result, "promoted_sum_error", 100 * sums.promoted_error, "%");
  record.digest = formatted("{:016x}", sums.digest);
  if (!fault.empty()) {
    record.status = Status::wrong;
    record.message = fault;
  } else if (!fit.is_exact || proof.mismatches > 0) {
    record.undecided = true;
    record.warn("no_model", why_undecided(outcome));
  }
}

Record assess_card(Record subject, const Params& settings, const DeviceInfo& device,
                   const Progress& progress) {
  subject.platform = device.name;
  subject.provider_version = device.backend + " " + device.runtime;
  try {
    for (const Element type : input_types) {
      if (find_units == nullptr || subject.param("type") != to_string(type)) continue;
      for (const Unit& unit : find_units(device, type)) {
        if (unit.instruction != subject.param("instruction")) continue;
        assess(unit, Settings::from(settings), progress, subject);
        return subject;
      }
    }
    throw gpu::Unavailable("this build of Assay has no code for " + subject.param("instruction") +
                           (subject.param("instruction") == "wgmma" ? ", which needs sm_90a" : ""));
  } catch (const gpu::Unavailable& reason) {
    subject.status = Status::skipped;
    subject.message = reason.what();
    return subject;
  }
}

}  // namespace assay::matrix

// The methods of the model: records, the verdict and the context of a run.
#include "assay/record.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/numbers.hpp"
#include "base/os/host.hpp"
#include "record/context.hpp"
#include "record/health.hpp"
#include "version.hpp"

namespace assay {

const char* to_string(Kind kind) { return kind_names.at(static_cast<std::size_t>(kind)); }

const char* to_string(Status status) {
  constexpr std::array<const char*, 6> names = {"ok", "skipped", "wrong", "error", "crashed", "timeout"};
  return names.at(static_cast<std::size_t>(status));
}

const char* to_string(Metric::Role role) {
  constexpr std::array<const char*, 5> names = {"detail", "result", "rate", "statistic", "condition"};
  return names.at(static_cast<std::size_t>(role));
}

const char* to_string(Better better) {
  constexpr std::array<const char*, 3> names = {"neither", "lower", "higher"};
  return names.at(static_cast<std::size_t>(better));
}

const char* to_string(Subsystem subsystem) {
  constexpr std::array names = {"memory", "cores", "tensor_cores", "link"};
  return names.at(static_cast<std::size_t>(subsystem));
}

const char* to_string(PlotSpec::Type type) {
  constexpr std::array names = {"automatic",      "working_set", "roofline",
                                "heat_and_power", "pairs",       "two_way_pairs"};
  return names.at(static_cast<std::size_t>(type));
}

std::string Metric::text() const {
  const std::string suffix = unit.empty() ? "" : " " + unit;
  if (value.type() != Value::Type::real) return value.to_string() + suffix;
  // Rates in the user's own unit span many powers of ten. GB/s, TFLOP/s and TOP/s carry their prefix already.
  const bool own_rate = unit.size() > 2 && unit.substr(unit.size() - 2) == "/s" && unit != "GB/s" &&
                        unit != "TFLOP/s" && unit != "TOP/s";
  const auto real = value.as<double>();
  return own_rate && real >= 1e5 ? with_si_prefix(real) + suffix : four_digits(real) + suffix;
}

void Record::warn(const std::string& code, const std::string& text) {
  warning_codes.resize(warnings.size());  // a program may have added warnings with no code
  warning_codes.push_back(code);
  warnings.push_back(text);
}

const std::string* Record::warning(const std::string& code) const {
  const std::size_t place =
      std::find(warning_codes.begin(), warning_codes.end(), code) - warning_codes.begin();
  return place < std::min(warning_codes.size(), warnings.size()) ? &warnings[place] : nullptr;
}

const Metric* Record::metric(const std::string& metric_name) const {
  for (const auto& candidate : metrics) {
    if (candidate.name == metric_name) return &candidate;
  }
  return nullptr;
}

std::optional<double> Record::value(const std::string& metric_name) const {
  const Metric* found = metric(metric_name);
  if (found == nullptr || found->value.type() == Value::Type::text) return std::nullopt;
  return found->value.as<double>();
}

std::string Record::param(const std::string& param_name) const {
  const Value* found = find(params, param_name);
  return found != nullptr ? found->to_string() : "";
}

bool Record::has_params(const Params& wanted) const {
  return std::all_of(wanted.begin(), wanted.end(),
                     [&](const Param& one) { return param(one.name) == one.value.to_string(); });
}

std::string Record::title() const { return params.empty() ? name : name + " " + to_string(params); }

HealthVerdict HealthReport::verdict() const {
  HealthVerdict verdict = findings.empty() ? HealthVerdict::healthy : HealthVerdict::findings;
  for (const Gap& gap : gaps) {
    if (gap.kind == Gap::whole_card) verdict = std::max(verdict, HealthVerdict::not_judged);
    if (gap.undecided) verdict = std::max(verdict, HealthVerdict::undecided);
  }
  return verdict;
}

const char* to_string(HealthVerdict verdict) {
  constexpr std::array<const char*, 4> names = {"healthy", "not_judged", "undecided", "findings"};
  return names.at(static_cast<std::size_t>(verdict));
}

Context Context::now(std::vector<std::string> command, std::vector<DeviceInfo> devices) {
  return {ASSAY_VERSION,      ASSAY_COMMIT,    os::utc_now(),
          std::move(command), os::host_name(), std::move(devices)};
}

const char* assay_version() { return ASSAY_VERSION; }

}  // namespace assay

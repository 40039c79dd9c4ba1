#include "measure/explain/readings.hpp"

#include <cmath>

namespace assay::measure {
namespace {

bool is_percentage(const std::string& name) { return name.find(".pct_") != std::string::npos; }

}  // namespace

std::optional<double> Readings::find(const std::string& name) const {
  const Value* value = assay::find(values_, name);
  if (value == nullptr || (value->type() != Value::Type::real && value->type() != Value::Type::integer))
    return std::nullopt;
  const auto number = value->as<double>();
  return std::isfinite(number) ? std::optional(number) : std::nullopt;
}

Params Readings::pick(std::initializer_list<const char*> names) const {
  Params picked;
  for (const char* name : names) {
    if (const auto value = find(name)) picked.push_back({name, *value});
  }
  return picked;
}

Params combined(const Params& first, const Params& second) {
  if (first.empty() || second.empty()) return first.empty() ? second : first;
  const Readings a(first);
  const Readings b(second);
  const double weight = ratio(a[counter::nanoseconds], a[counter::nanoseconds] + b[counter::nanoseconds]);
  Params both;
  for (const auto& [name, value] : first)
    both.push_back(
        {name, is_percentage(name) ? weight * a[name] + (1 - weight) * b[name] : a[name] + b[name]});
  return both;
}

Params scaled(Params counters, double factor) {
  for (auto& [name, value] : counters) {
    if (!is_percentage(name)) value = value.as<double>() * factor;
  }
  return counters;
}

}  // namespace assay::measure

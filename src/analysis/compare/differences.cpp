// What else changed between two records, which may explain a change of their results.
#include <algorithm>
#include <cmath>

#include "analysis/compare/change.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "measure/explain/difference.hpp"

namespace assay::analysis {
namespace {

constexpr std::size_t most_differences = 8;
constexpr double least_change_of_a_reading = 0.02;

class Differences {
 public:
  // Adds nothing if the two are alike, or if either is not known.
  void add(const std::string& what, const std::string& before, const std::string& after) {
    if (before != after && !before.empty() && !after.empty())
      add(formatted("{} {} -> {}", what, before, after));
  }
  void add(std::string line) {
    if (lines.size() < most_differences && std::find(lines.begin(), lines.end(), line) == lines.end())
      lines.push_back(std::move(line));
  }

  std::vector<std::string> lines;
};

std::string dimensions(const std::array<int, 3>& size) {
  return size[1] == 1 && size[2] == 1 ? std::to_string(size[0]) : joined(size, "x");
}

std::string launches_in(const Record& record) {
  std::int64_t launches = 0;
  for (const Kernel& kernel : record.kernels) launches += kernel.launches;
  return record.kernels.empty() ? "" : std::to_string(launches);
}

void add_kernels(const Record& before, const Record& after, Differences& differences) {
  differences.add("launches", launches_in(before), launches_in(after));
  if (before.kernels.size() != after.kernels.size()) return;
  const auto percent = [](const std::optional<double>& share) {
    return share ? formatted("{:.0f}%", 100 * *share) : "";
  };
  for (std::size_t i = 0; i < after.kernels.size(); ++i) {
    const Kernel& from = before.kernels[i];
    const Kernel& to = after.kernels[i];
    const std::string whose = after.kernels.size() > 1 ? formatted("kernel {}: ", i + 1) : "";
    if (from.name != to.name) differences.add(whose + "another kernel");
    differences.add(whose + "registers", std::to_string(from.registers), std::to_string(to.registers));
    differences.add(whose + "local memory", binary_size(from.local_bytes), binary_size(to.local_bytes));
    differences.add(whose + "shared memory", binary_size(from.shared_bytes), binary_size(to.shared_bytes));
    differences.add(whose + "block", dimensions(from.block), dimensions(to.block));
    differences.add(whose + "grid", dimensions(from.grid), dimensions(to.grid));
    differences.add(whose + "occupancy", percent(from.occupancy), percent(to.occupancy));
  }
}

// The work is known only if both records have a rate, and a bandwidth above the peak is left out.
void add_work(const Record& before, const Record& after, Differences& differences) {
  const double of_time = after.value("time").value_or(0) / before.value("time").value_or(0);
  for (const Metric& rate : after.metrics) {
    if (rate.role != Metric::Role::rate) continue;
    const double factor = of_time * after.value(rate.name).value_or(0) / before.value(rate.name).value_or(0);
    if (!std::isnormal(factor) || std::abs(factor - 1) <= 1e-3) continue;
    differences.add(formatted("{:.3g} times the work", factor));
    return;
  }
}

void add_readings(const Record& before, const Record& after, Differences& differences) {
  for (const Metric& to : after.metrics) {
    const Metric* from = before.metric(to.name);
    if (from == nullptr || (to.role != Metric::Role::detail && to.name != "clock")) continue;
    const double ratio = after.value(to.name).value_or(NAN) / before.value(to.name).value_or(NAN);
    if (to.value.type() != Value::Type::real || std::abs(ratio - 1) > least_change_of_a_reading)
      differences.add(to.name, from->text(), to.text());
  }
}

std::string drift_in(const Record& record) {
  const Metric* time = record.metric("time");
  return time != nullptr ? formatted("{:.3g}%", 100 * time->drift.value_or(0)) : "";
}

std::string bound_in(const Record& record) {
  if (!record.bound) return "";
  return record.bound->text.empty() ? formatted("{:g} ulp", record.bound->ulps) : record.bound->text;
}

}  // namespace

std::vector<std::string> differences_between(const Record& before, const Record& after, bool has_moved) {
  Differences differences;
  if (before.name != after.name) differences.add("was " + before.name);
  if (const auto why = has_moved ? measure::why_times_differ(before, after) : std::nullopt)
    differences.add(*why);
  add_work(before, after, differences);
  differences.add("timer", before.timer, after.timer);
  differences.add("cache", before.cache, after.cache);
  differences.add("drift", drift_in(before), drift_in(after));
  differences.add("library", before.provider_version, after.provider_version);
  differences.add("bound", bound_in(before), bound_in(after));
  if (before.code_digest != after.code_digest && !before.code_digest.empty()) differences.add("other code");
  // Tuning points are often close, so the fastest one changes by chance.
  const bool is_same_point = to_string(before.best) == to_string(after.best);
  if (has_moved) differences.add("fastest point", to_string(before.best), to_string(after.best));
  if (has_moved || is_same_point) add_kernels(before, after, differences);
  if (has_moved && after.kind == Kind::speed) add_readings(before, after, differences);
  return std::move(differences.lines);
}

}  // namespace assay::analysis

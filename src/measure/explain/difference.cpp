#include "measure/explain/difference.hpp"

#include <algorithm>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "measure/explain/readings.hpp"
#include "measure/explain/units.hpp"

namespace assay::measure {
namespace {

constexpr const char* dram_bytes = "dram__bytes.sum";

// Returns the counters of the whole call, and the shape of its longest kernel under the names of the
// evidence.
Params readings_of(const Profile& profile) {
  Params all;
  for (const KernelProfile& kernel : profile.kernels) all = combined(all, kernel.counters);
  if (!all.empty())
    all.push_back({dram_bytes, Readings(all).dram_read_bytes() + Readings(all).dram_write_bytes()});
  all.push_back({"launches", profile.operations});
  if (!profile.kernels.empty()) {
    const Kernel& longest = profile.kernels.front().kernel;
    all.insert(all.end(), {{"blocks", blocks_of(longest)}, {"occupancy", longest.occupancy.value_or(0)}});
  }
  all.insert(all.end(), profile.utilization.begin(), profile.utilization.end());
  return all;
}

std::string number_text(double value) {
  return value < 1e4 ? formatted("{:.4g}", value) : with_si_prefix(value);
}

// Describes the reading that has changed by the largest factor, unless none has changed.
std::optional<std::string> largest_change(const std::vector<std::string>& names, const Params& before,
                                          const Params& after) {
  std::optional<std::string> change;
  double least_ratio = 0.95;
  for (const std::string& name : names) {
    const auto from = Readings(before).find(name);
    const auto to = Readings(after).find(name);
    if (!from || !to || std::min(*from, *to) >= least_ratio * std::max(*from, *to)) continue;
    least_ratio = ratio(std::min(*from, *to), std::max(*from, *to));
    change = formatted("{} {} -> {}", name, number_text(*from), number_text(*to));
  }
  return change;
}

double cost_of(const std::string& code, const Record& record) {
  double cost = 0;
  for (const Cause& cause : record.causes) {
    if (cause.code == code) cost += record.value("time").value_or(0) * (1 - ratio(1, cause.gain.value_or(1)));
  }
  return cost;
}

// Returns the counts behind a unit's load.
std::vector<std::string> counts_of(Unit unit) {
  if (unit == Unit::dram) return {dram_bytes};
  if (unit == Unit::l2) return {counter::sectors_from_l2, counter::sectors_to_l2};
  if (unit == Unit::l1) return {counter::l1_wavefronts};
  if (unit == Unit::block_launch) return {counter::blocks};
  return {counter::instructions};
}

}  // namespace

std::optional<std::string> why_times_differ(const Record& before, const Record& after) {
  if (!before.profile || !after.profile) return std::nullopt;
  const double growth = after.value("time").value_or(0) - before.value("time").value_or(0);
  const Record& slower = growth > 0 ? after : before;
  const Record& faster = growth > 0 ? before : after;
  // An explanation must cover much of the difference.
  const double least = std::max(growth, -growth) / 3;
  const Params from = readings_of(*before.profile);
  const Params to = readings_of(*after.profile);
  for (const Cause& cause : slower.causes) {
    if (cause.code == "at_limit" || cost_of(cause.code, slower) - cost_of(cause.code, faster) <= least)
      continue;
    std::vector<std::string> names;
    names.reserve(cause.evidence.size());
    for (const Param& reading : cause.evidence) names.push_back(reading.name);
    if (const auto change = largest_change(names, from, to)) return cause.code + ": " + *change;
  }
  // Otherwise the slower one may just have given its busiest unit more to do.
  if (!Readings(from).find(counter::nanoseconds) || !Readings(to).find(counter::nanoseconds))
    return std::nullopt;
  const Load more = load_of(growth > 0 ? to : from);
  const Load less = load_of(growth > 0 ? from : to);
  const Unit unit =
      more.busiest() == Unit::l2 && 1.5 * more[Unit::dram] > more[Unit::l2] ? Unit::dram : more.busiest();
  const auto change = largest_change(counts_of(unit), from, to);
  if (!change || more[unit] - less[unit] <= least) return std::nullopt;
  return formatted("{}: {}", info_of(unit).name, *change);
}

}  // namespace assay::measure

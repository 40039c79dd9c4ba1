#include "analysis/health/gaps.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/health/actions.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace assay::analysis {
namespace {

const Gap* find_kind(const std::vector<Gap>& gaps, const std::string& kind) {
  const auto found = std::find_if(gaps.begin(), gaps.end(), [&](const Gap& gap) { return gap.kind == kind; });
  return found == gaps.end() ? nullptr : &*found;
}

}  // namespace

std::vector<Gap> gaps_in(const ResultFile& file) {
  std::vector<Gap> gaps = file.health ? file.health->gaps : std::vector<Gap>();
  std::set<std::optional<int>> measured;
  for (const Record& record : file.records) {
    if (record.status != Status::skipped) measured.insert(record.device);
  }
  // Only a verdict that was made on this card's records needs them: a merge may have left them out.
  const bool needs_records = file.health && !file.is_merged();
  for (const DeviceInfo& device : file.context.devices) {
    if (device.backend == host_backend) continue;
    if (!file.health) gaps.push_back({Gap::whole_card, device.index});
    if (measured.empty() || (needs_records && measured.count(device.index) == 0))
      gaps.push_back({"results", device.index, true});
  }
  if (measured.empty() && find_kind(gaps, "results") == nullptr)
    gaps.push_back({"results", std::nullopt, true});
  return gaps;
}

std::vector<Gap> gaps_of_both(const std::vector<Gap>& first, const std::vector<Gap>& second) {
  if (find_kind(second, Gap::whole_card) != nullptr) return first;
  if (find_kind(first, Gap::whole_card) != nullptr) return second;
  std::vector<Gap> left;
  for (const Gap& gap : first) {
    if (const Gap* same = find_kind(second, gap.kind)) left.push_back(same->undecided ? *same : gap);
  }
  return left;
}

std::string verdict_text(const HealthReport& health) {
  const HealthVerdict verdict = health.verdict();
  if (verdict == HealthVerdict::findings) return counted(health.findings.size(), "finding");
  if (verdict == HealthVerdict::not_judged)
    return "no findings, but not every card's speed and condition were judged";
  std::vector<std::string> kinds;
  for (const Gap& gap : health.gaps) {
    const bool is_the_cause = gap.undecided || verdict == HealthVerdict::healthy;
    if (is_the_cause && std::count(kinds.begin(), kinds.end(), gap.kind) == 0) kinds.push_back(gap.kind);
  }
  std::set<std::string> waived;
  for (const Finding& finding : health.waived) waived.insert(finding.kind);
  std::vector<std::string> remarks;
  if (!kinds.empty()) remarks.push_back("not judged: " + joined(kinds, ", "));
  if (!waived.empty()) remarks.push_back("waived: " + joined(waived, ", "));
  return to_string(verdict) + (remarks.empty() ? "" : " (" + joined(remarks, "; ") + ")");
}

std::vector<Finding> findings_and_undecided(const HealthReport& health) {
  std::map<int, std::set<std::string>> kinds;
  for (const Gap& gap : health.gaps) {
    if (gap.undecided && gap.device) kinds[*gap.device].insert(gap.kind);
  }
  std::vector<Finding> rows = health.findings;
  for (Finding& row : rows) row.action = to_string(action_of(row));
  for (const auto& [device, own] : kinds)
    rows.push_back({"undecided", device, "not judged: " + joined(own, ", ")});
  for (Finding finding : health.waived) {
    finding.message += formatted(" ({} is waived: {})", finding.kind, finding.waiver);
    finding.kind = "waived";
    finding.action.clear();
    rows.push_back(finding);
  }
  return rows;
}

}  // namespace assay::analysis

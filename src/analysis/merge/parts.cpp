// Whether every rank of a launch and every shard of a sweep is there.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "analysis/health/actions.hpp"
#include "analysis/health/verdict.hpp"
#include "analysis/merge/fleet.hpp"
#include "base/text.hpp"

namespace assay::analysis {
namespace {

using Spans = std::vector<std::pair<int, int>>;

void extend(Spans& spans, int first, int last) {
  if (first > last) return;
  if (spans.empty() || spans.back().second + 1 < first) spans.emplace_back(first, last);
  spans.back().second = last;
}

// Returns the runs of numbers below `count` that are not present.
Spans absent_from(const std::set<int>& present, int count) {
  Spans spans;
  int next = 0;
  for (const int number : present) extend(spans, std::exchange(next, number + 1), number - 1);
  extend(spans, next, count - 1);
  return spans;
}

// "rank 2 of 4 is", "ranks 0, 8 to 15 of 16 are"
std::string subject_of(const char* noun, const Spans& spans, int count) {
  std::vector<std::string> words;
  for (const auto& [first, last] : spans) {
    words.push_back(first == last ? std::to_string(first)
                                  : formatted("{}{}{}", first, last == first + 1 ? ", " : " to ", last));
  }
  const bool is_one = spans.size() == 1 && spans.front().first == spans.front().second;
  return formatted("{}{} {} of {} {}", noun, is_one ? "" : "s", joined(words, ", "), count,
                   is_one ? "is" : "are");
}

std::string name_of(const FleetRun& run) {
  return run.rank ? formatted("rank {} on {} ({})", run.rank->rank, run.host, run.file) : run.file;
}

Rank rank_of(const FleetRun* run) { return run->rank.value_or(Rank{}); }

void find_missing_ranks(const std::vector<const FleetRun*>& runs, int size, Fleet& fleet,
                        std::vector<Finding>& findings) {
  // One launch's rank must not make up for another's, and each host may have had a launch of its own.
  const bool is_by_host = std::all_of(runs.begin(), runs.end(), [](const FleetRun* run) {
    return rank_of(run).rank == rank_of(run).local_rank;
  });
  std::map<std::string, std::set<int>> ranks_by_launch;
  for (const FleetRun* run : runs) {
    const Rank rank = rank_of(run);
    const std::string job = rank.job.empty() ? "" : " from job " + rank.job;
    ranks_by_launch[job + (is_by_host ? " on " + run->host : "")].insert(rank.rank);
  }
  for (const auto& [launch, ranks] : ranks_by_launch) {
    // Where the launcher gave no size, only ranks below the last one can be missed.
    const int count = size == Rank::unknown_size ? *ranks.rbegin() + 1 : size;
    const Spans missing = absent_from(ranks, count);
    if (missing.empty()) continue;
    fleet.lacks_parts = true;
    const std::string place = ranks_by_launch.size() > 1 ? launch : "";
    findings.push_back(
        {"missing_rank", std::nullopt, subject_of("rank", missing, count) + " missing" + place});
  }
}

void check_launch(const std::vector<const FleetRun*>& runs, int size, Fleet& fleet,
                  std::vector<Finding>& findings) {
  // Shards are checked on their own, since any other process can supply a missing one.
  if (!std::all_of(runs.begin(), runs.end(), [](const FleetRun* run) { return run->is_shard; }))
    find_missing_ranks(runs, size, fleet, findings);
  std::map<int, std::set<int>> ranks_on_card;
  for (const FleetRun* run : runs) {
    for (const int device : run->devices) ranks_on_card[device].insert(rank_of(run).rank);
  }
  for (const FleetRun* run : runs) {
    if (run->devices.empty() && !ranks_on_card.empty())
      findings.push_back(finding_of_host("no_gpu", run->host, name_of(*run) + " had no usable GPU"));
  }
  for (const auto& [device, users] : ranks_on_card) {
    // Sharing a card spoils times, but not errors.
    if (users.size() > 1 && runs.front()->command != "math")
      findings.push_back({"shared", device, "ranks " + joined(users, ", ") + " all ran on it"});
  }
}

// What keeps a set of shards from being joined, as pairs of a finding's kind and its message.
std::vector<std::pair<std::string, std::string>> faults_of(const std::vector<Record>& parts, int count) {
  std::set<int> present;
  Spans repeated;
  for (const auto& part : parts) {
    const int index = part.shard.value_or(Shard{}).index;
    if (!present.insert(index).second) extend(repeated, index, index);
  }
  std::vector<std::pair<std::string, std::string>> faults;
  if (const Spans missing = absent_from(present, count); !missing.empty())
    faults.emplace_back("missing_shard", subject_of("shard", missing, count) + " missing");
  if (!repeated.empty())
    faults.emplace_back("repeated_shard", subject_of("shard", repeated, count) + " repeated");
  return faults;
}

}  // namespace

std::vector<Finding> check_runs(Fleet& fleet) {
  std::vector<Finding> findings;
  std::map<std::pair<int, std::string>, std::vector<const FleetRun*>> launches;
  // Bare `assay` checks the host when its card is dead, whatever started it.
  const bool has_bare_run_on_a_card =
      std::any_of(fleet.runs.begin(), fleet.runs.end(),
                  [](const FleetRun& run) { return run.command.empty() && !run.devices.empty(); });
  for (const auto& run : fleet.runs) {
    if (run.rank && run.rank->has_peers()) {
      launches[{run.rank->size, run.command}].push_back(&run);
    } else if (has_bare_run_on_a_card && run.command.empty() && run.devices.empty()) {
      findings.push_back(
          finding_of_host("no_gpu", run.host, formatted("{} ({}) had no usable GPU", run.host, run.file)));
    }
    if (!run.complete) findings.push_back({"incomplete", std::nullopt, name_of(run) + " stopped early"});
  }
  for (const auto& [launch, runs] : launches) check_launch(runs, launch.first, fleet, findings);
  return findings;
}

std::vector<Finding> join_sweeps(Fleet& fleet, std::vector<Record> shards, const JoinShards& join) {
  // Sorting by index puts the sweeps in the order of the first shard's file, whatever the order of the files.
  std::stable_sort(shards.begin(), shards.end(), [](const Record& a, const Record& b) {
    return a.shard && b.shard && a.shard->index < b.shard->index;
  });
  std::vector<std::pair<int, std::vector<Record>>> sweeps;
  std::map<std::pair<std::string, int>, std::size_t> places;
  for (auto& shard : shards) {
    const int count = shard.shard ? shard.shard->count : 1;
    const auto [place, is_new] = places.try_emplace({sorted_title(shard), count}, sweeps.size());
    if (is_new) sweeps.emplace_back(count, std::vector<Record>());
    sweeps[place->second].second.push_back(std::move(shard));
  }

  std::map<std::pair<std::string, std::string>, std::set<std::string>> functions_by_fault;
  for (auto& [count, parts] : sweeps) {
    // A skipped shard covered no inputs, so it counts as missing unless all were skipped.
    const auto is_skipped = [](const Record& part) { return part.status == Status::skipped; };
    if (!std::all_of(parts.begin(), parts.end(), is_skipped))
      parts.erase(std::remove_if(parts.begin(), parts.end(), is_skipped), parts.end());
    auto faults = faults_of(parts, count);
    try {
      if (faults.empty()) fleet.records.push_back(fleet.joined.emplace_back(join(parts)));
    } catch (const std::exception& error) {
      faults.emplace_back("unlike_shards", error.what());
    }
    for (const auto& fault : faults) functions_by_fault[fault].insert(parts.front().name);
    if (faults.empty()) continue;
    fleet.lacks_parts = true;
    std::move(parts.begin(), parts.end(), std::back_inserter(fleet.records));
  }
  std::vector<Finding> findings;
  findings.reserve(functions_by_fault.size());
  for (const auto& [fault, names] : functions_by_fault)
    findings.push_back(
        {fault.first, std::nullopt, fault.second + ": " + short_list({names.begin(), names.end()})});
  return findings;
}

}  // namespace assay::analysis

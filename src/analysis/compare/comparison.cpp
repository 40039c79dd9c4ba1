#include "analysis/compare/comparison.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "analysis/compare/pairing.hpp"
#include "analysis/compare/readings.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace assay::analysis {
namespace {

Circumstances circumstances_of(const Pair& pair, const Context& before, const Context& after,
                               const CardPairs& cards) {
  Circumstances circumstances;
  if (pair.old_record == nullptr || pair.new_record == nullptr) return circumstances;
  if (const auto found = cards.find(pair.new_record->device.value_or(-1)); found != cards.end())
    circumstances.is_same_model = found->second.old_card->name == found->second.new_card->name;
  if (!pair.new_record->device) circumstances.is_same_model = before.host == after.host;
  const bool is_same_build =
      std::tie(before.assay_version, before.commit) == std::tie(after.assay_version, after.commit);
  // The suite's default sizes can change with Assay. A user's sizes cannot.
  const bool is_suite = before.own_sizes.has_value() && after.own_sizes.has_value();
  const bool suite_is_resized =
      before.own_sizes == true || after.own_sizes == true || (is_suite && !is_same_build);
  // A row of Primbench's has its size as a metric, and not in its name.
  const bool row_is_resized = find(pair.new_record->params, "specialization") != nullptr &&
                              pair.old_record->value("items") != pair.new_record->value("items");
  circumstances.sizes_may_differ = !circumstances.is_same_model || suite_is_resized || row_is_resized;
  return circumstances;
}

void require_common_result(const Comparison& comparison) {
  bool share_names = false;
  for (const Change& change : comparison.changes) {
    if (change.old_record == nullptr || change.new_record == nullptr) continue;
    share_names = true;
    const bool both_ran =
        change.old_record->status != Status::skipped && change.new_record->status != Status::skipped;
    if (both_ran || comparison.fails(change)) return;
  }
  throw UsageError(formatted(
      "'{}' and '{}' have nothing in common: {}", comparison.old_file.path, comparison.new_file.path,
      share_names ? "no record was measured in both" : "no record has the same name and params in both"));
}

void note_cards(const CardPairs& pairs, const Context& old_context, std::vector<std::string>& notes) {
  std::set<std::string> lines;
  std::set<const DeviceInfo*> paired;
  for (const auto& [index, cards] : pairs) {
    const auto& [before, after] = cards;
    paired.insert(before);
    for (const auto& [what, member] : {std::pair("card", &DeviceInfo::name),
                                       {"driver", &DeviceInfo::driver},
                                       {"runtime", &DeviceInfo::runtime}}) {
      if (before->*member != after->*member && !(before->*member).empty() && !(after->*member).empty())
        lines.insert(formatted("The {} differs: {} -> {}.", what, before->*member, after->*member));
    }
    if (before->name == after->name && before->uuid != after->uuid)
      lines.insert("This is another card of the same model, and healthy cards differ by a few percent.");
  }
  for (const auto& card : old_context.devices) {
    if (paired.count(&card) == 0)
      lines.insert(formatted("The new run lacks {}{}.", name_of(card, old_context),
                             card.uuid.empty() ? "" : " (" + card.uuid + ")"));
  }
  notes.insert(notes.end(), lines.begin(), lines.end());
}

void note_timers(const std::vector<Change>& changes, std::vector<std::string>& notes) {
  std::map<std::pair<std::string, std::string>, std::size_t> counts;
  for (const auto& change : changes) {
    if (change.figures.interval && change.old_record->timer != change.new_record->timer)
      ++counts[{change.old_record->timer, change.new_record->timer}];
  }
  for (const auto& [timers, count] : counts)
    notes.push_back(formatted("The timer differs in {}: {} -> {}.", counted(count, "record"), timers.first,
                              timers.second));
}

}  // namespace

ExitCode Comparison::exit_code() const {
  if (std::any_of(changes.begin(), changes.end(), [&](const Change& change) { return fails(change); }))
    return ExitCode::failed;
  const auto is_undecided = [](const Change& change) { return change.outcome == Outcome::undecided; };
  return std::any_of(changes.begin(), changes.end(), is_undecided) ? ExitCode::undecided : ExitCode::passed;
}

Comparison compare_files(const ResultFile& old_file, const ResultFile& new_file, const Gate& gate) {
  Comparison comparison{old_file, new_file, gate};
  const CardPairs cards = pair_cards(old_file.context, new_file.context);
  for (const Pair& pair : pair_records(old_file, new_file, cards)) {
    comparison.changes.push_back(
        change_between(pair, circumstances_of(pair, old_file.context, new_file.context, cards), gate));
  }
  require_common_result(comparison);
  for (const ResultFile* file : {&old_file, &new_file}) {
    if (!file->complete)
      comparison.notes.push_back(file->path +
                                 " is incomplete: its run stopped early, or parts of it are missing.");
  }
  note_cards(cards, old_file.context, comparison.notes);
  note_readings(cards, old_file, new_file, comparison.notes);
  note_timers(comparison.changes, comparison.notes);
  return comparison;
}

std::string name_of(const DeviceInfo& card, const Context& context) {
  if (card.backend == host_backend) return card.host + " CPU";
  if (!card.host.empty()) return formatted("{} device {}", card.host, card.local_index);
  return formatted("{}{}device {}", context.host, context.host.empty() ? "" : " ", card.index);
}

}  // namespace assay::analysis

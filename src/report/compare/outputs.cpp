#include "report/compare/outputs.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "report/console.hpp"
#include "result/json.hpp"
#include "result/numbers.hpp"
#include "result/text.hpp"

namespace assay::report {
namespace {

constexpr std::size_t rows_of_a_screen = 30;

struct Wording {
  const char* key;
  const char* words;
  Tone tone = Tone::plain;
};

const Wording& wording_of(Outcome outcome) {
  static constexpr std::array<Wording, 13> wordings = {{{"new_failure", "newly failing", Tone::bad},
                                                        {"larger_error", "larger error", Tone::bad},
                                                        {"slower", "slower", Tone::bad},
                                                        {"still_failing", "still failing", Tone::caution},
                                                        {"mended", "mended", Tone::good},
                                                        {"smaller_error", "smaller error", Tone::good},
                                                        {"faster", "faster", Tone::good},
                                                        {"other_results", "other results", Tone::caution},
                                                        {"inconclusive", "inconclusive", Tone::caution},
                                                        {"not_compared", "not compared"},
                                                        {"only_old", "only in old"},
                                                        {"only_new", "only in new"},
                                                        {"unchanged", "unchanged"}}};
  return wordings.at(static_cast<std::size_t>(outcome));
}

std::string percent(double fraction) {
  const double tenths = std::round(1000 * fraction);
  return formatted("{:+.{}f}%", tenths == 0 ? 0.0 : tenths / 10, std::abs(fraction) < 1 ? 1 : 0);
}

std::string figure_of(const Record* record, const std::string& metric) {
  if (record == nullptr) return "";
  return metric.empty() ? to_string(record->status) : record->metric(metric)->text();
}

std::vector<Cell> row_of(const Change& change, bool names_device) {
  const Record& subject = change.subject();
  std::string title = subject.title();
  if (subject.shard) title += formatted(" shard {}/{}", subject.shard->index, subject.shard->count);
  if (names_device && subject.device) title += formatted(" on device {}", *subject.device);
  std::vector<std::string> remarks = change.remarks;
  if (subject.kind == Kind::accuracy && !change.metric.empty())
    remarks.insert(remarks.begin(), change.metric);
  const auto& interval = change.interval;
  return {{title},
          {figure_of(change.old_record, change.metric)},
          {figure_of(change.new_record, change.metric)},
          {interval ? percent(interval->estimate) : ""},
          {interval ? percent(interval->low) + " to " + percent(interval->high) : ""},
          {wording_of(change.outcome).words, wording_of(change.outcome).tone},
          {joined(remarks, "; ")}};
}

bool is_notable(const Change& change, double threshold) {
  if (change.outcome == Outcome::unchanged) return false;
  if (change.outcome == Outcome::not_compared) return change.old_record->status != change.new_record->status;
  if (change.subject().sweep_point && !change.interval) return change.fails();
  return !change.interval || std::abs(change.interval->estimate) > threshold;
}

// The worst first.
std::vector<const Change*> listed(const Comparison& comparison, Rows rows) {
  const bool lists_all = rows == Rows::all || comparison.changes.size() <= rows_of_a_screen;
  std::vector<const Change*> changes;
  std::map<Outcome, std::size_t> counts;
  for (const auto& change : comparison.changes) {
    const bool is_alone = change.outcome == Outcome::only_old || change.outcome == Outcome::only_new;
    if (lists_all || (is_notable(change, comparison.threshold) &&
                      (!is_alone || ++counts[change.outcome] <= rows_of_a_screen / 3)))
      changes.push_back(&change);
  }
  std::stable_sort(changes.begin(), changes.end(),
                   [](const Change* a, const Change* b) { return a->outcome < b->outcome; });
  return changes;
}

std::map<Outcome, std::size_t> counts_of(const Comparison& comparison) {
  std::map<Outcome, std::size_t> counts;
  for (const auto& change : comparison.changes) ++counts[change.outcome];
  return counts;
}

Json side_json(const Record* record, const std::string& metric) {
  if (record == nullptr) return nullptr;
  Json side = {{"status", to_string(record->status)}};
  if (record->device) side["device"] = *record->device;
  if (!record->timer.empty()) side["timer"] = record->timer;
  if (!metric.empty()) {
    side["value"] = json_of(record->metric(metric)->value);
    side["unit"] = record->metric(metric)->unit;
  }
  return side;
}

Json change_json(const Change& change) {
  const Record& subject = change.subject();
  Json json = {{"kind", to_string(subject.kind)},
               {"name", subject.name},
               {"params", json_of(subject.params)},
               {"outcome", wording_of(change.outcome).key},
               {"regression", change.fails()}};
  if (subject.sweep_point) json["sweep_point"] = true;
  if (!change.metric.empty()) json["metric"] = change.metric;
  json["old"] = side_json(change.old_record, change.metric);
  json["new"] = side_json(change.new_record, change.metric);
  if (const auto& interval = change.interval) {
    json["change_percent"] = json_of(Value(100 * interval->estimate));
    json["interval_percent"] = {json_of(Value(100 * interval->low)), json_of(Value(100 * interval->high))};
    json["chief_doubt"] = interval->cause;
  }
  json["remarks"] = change.remarks;
  return json;
}

Json file_json(const ResultFile& file) {
  return {{"file", file.path}, {"complete", file.complete}, {"context", json_of(file.context)}};
}

}  // namespace

std::string comparison_text(const Comparison& comparison, Rows rows, const os::Terminal& terminal) {
  Table table{formatted("{} -> {}, with a threshold of {:g}%", comparison.old_file.path,
                        comparison.new_file.path, 100 * comparison.threshold)};
  const bool names_device =
      comparison.old_file.context.devices.size() > 1 || comparison.new_file.context.devices.size() > 1;
  for (const Change* change : listed(comparison, rows)) table.rows.push_back(row_of(*change, names_device));
  if (!table.rows.empty()) {
    table.columns = {{"", Align::left}, {"old", Align::right, 2}, {"new", Align::right, 1}, {"time"},
                     {"interval"},      {"", Align::left},        {"", Align::left}};
  }
  table.notes = comparison.notes;
  if (const std::size_t hidden = comparison.changes.size() - table.rows.size(); hidden > 0)
    table.notes.push_back(formatted("--all lists the other {}.", counted(hidden, "record")));

  std::vector<std::string> counts;
  for (const auto& [outcome, count] : counts_of(comparison))
    counts.push_back(formatted("{} {}", count, wording_of(outcome).words));
  const char* const short_of_regression = comparison.is_cut_short() ? "Incomplete: " : "No regression: ";
  const Table verdict{(comparison.has_regression() ? "Regression: " : short_of_regression) +
                      joined(counts, ", ")};
  std::string text = console_text({table, verdict}, terminal);
  text.pop_back();  // the last table's blank line
  return text;
}

std::string comparison_json(const Comparison& comparison) {
  Json counts = Json::object();
  for (const auto& [outcome, count] : counts_of(comparison)) counts[wording_of(outcome).key] = count;
  std::string text = dump({{"format", "assay-comparison"},
                           {"format_version", 1},
                           {"regression", comparison.fails()},
                           {"threshold_percent", std::round(1e11 * comparison.threshold) / 1e9},
                           {"counts", counts},
                           {"notes", comparison.notes},
                           {"old", file_json(comparison.old_file)},
                           {"new", file_json(comparison.new_file)}});
  text.back() = ',';  // for the changes, one a line
  text += "\n \"changes\": [";
  for (const auto& change : comparison.changes)
    text += (&change == comparison.changes.data() ? "\n  " : ",\n  ") + dump(change_json(change));
  return text + "\n ]}\n";
}

}  // namespace assay::report

#include "report/summary.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/health/actions.hpp"
#include "analysis/health/gaps.hpp"
#include "analysis/health/headlines.hpp"
#include "analysis/health/verdict.hpp"
#include "analysis/merge/thinning.hpp"
#include "base/numbers.hpp"
#include "base/streams.hpp"
#include "base/text.hpp"
#include "report/overview.hpp"
#include "table/console.hpp"

namespace assay::report {
namespace {

Cell against_reference(const analysis::HeadlineFigure& headline, const analysis::Card& card) {
  const Metric* reference = analysis::reference_for(headline, card.reference);
  if (reference == nullptr) return {};
  const double share = headline.value() / reference->value.as<double>();
  return {formatted("{:.1f}%", 100 * share),
          headline.is_rate() && share < headline.least_share ? Tone::bad : Tone::plain};
}

Table table_of_one(const analysis::Card& card, const std::vector<Record>& records) {
  Table table{
      "Summary of " + card.device.name,
      {{"", Align::left}, {"measured"}, {"peak", Align::right, 1}, {"of peak"}, {"case", Align::left, 2}}};
  for (const auto& headline : analysis::headlines_of(records, card.device.index)) {
    table.rows.push_back(headline_row(headline));
    if (!card.reference.empty())
      table.rows.back().insert(table.rows.back().end() - 1, against_reference(headline, card));
  }
  if (!card.reference.empty()) table.columns.insert(table.columns.end() - 1, {"of reference"});
  return table;
}

Table table_of_several(const std::vector<analysis::Card>& cards, const std::vector<Record>& records) {
  Table table{formatted("Summary of {} cards, with each figure's share of its peak", cards.size()),
              {{"device"}}};
  std::map<Headline, std::map<std::size_t, const Metric*>> columns;  // each with its metrics by their row
  for (const auto& card : cards) {
    for (const auto& headline : analysis::headlines_of(records, card.device.index))
      columns[headline][table.rows.size()] = headline.metric;
    table.rows.push_back({{std::to_string(card.device.index)}});
  }
  int spare = 0;
  for (const auto& [headline, metrics] : columns) {
    table.columns.push_back({headline.label + " " + metrics.begin()->second->unit, Align::right, spare++});
    for (auto& row : table.rows) row.emplace_back();
    for (const auto& [row, metric] : metrics) {
      std::string& text = table.rows[row].back().text = four_digits(metric->value.as<double>());
      if (metric->of_peak) text += formatted(" ({:.0f}%)", 100 * *metric->of_peak);
    }
  }
  if (table.columns.size() == 1) table.rows.clear();
  return table;
}

std::vector<Cell> row_of(const Finding& finding, const std::string& place) {
  return {{finding.action, tone_of(finding)}, {finding.kind, tone_of(finding)}, {place + finding.message}};
}

Table table_of(const HealthReport& health, bool several_cards) {
  Table table{"Health: " + analysis::verdict_text(health)};
  for (const auto& finding : analysis::findings_and_undecided(health)) {
    const std::string where =
        several_cards && finding.device ? formatted("device {}: ", *finding.device) : "";
    table.rows.push_back(row_of(finding, where));
  }
  if (!table.rows.empty()) table.columns.assign(3, {"", Align::left});
  table.notes = health.notes;
  return table;
}

// So that a fault which a whole fleet has does not bury the others.
constexpr std::size_t most_findings_of_a_kind = 20;

std::vector<Table> figure_tables(const analysis::Fleet& fleet) {
  std::map<std::string, std::map<Headline, std::vector<const Metric*>>> figures;  // by model
  for (const auto& [device, headlines] : analysis::headlines_by_device(fleet.records)) {
    for (const auto& headline : headlines)
      figures[fleet.devices.at(device).name][headline].push_back(headline.metric);
  }
  std::vector<Table> tables;
  for (const auto& [model, by_headline] : figures) {
    Table table{model,
                {{"", Align::left}, {"cards"}, {"least"}, {"median"}, {"greatest"}, {"", Align::left}}};
    for (const auto& [headline, metrics] : by_headline) {
      std::vector<double> values;
      for (const Metric* metric : metrics) values.push_back(metric->value.as<double>());
      std::sort(values.begin(), values.end());
      table.rows.push_back({{headline.label},
                            {with_commas(values.size())},
                            {four_digits(values.front())},
                            {four_digits(values[values.size() / 2])},
                            {four_digits(values.back())},
                            {metrics.front()->unit}});
    }
    tables.push_back(table);
  }
  return tables;
}

// "node3 GPU-5f1c... (device 7, rank 7)"
std::string place_of(int index, const analysis::Fleet& fleet) {
  const DeviceInfo& device = fleet.devices.at(index);
  std::string rank;
  for (const auto& run : fleet.runs) {
    if (rank.empty() && run.rank && std::count(run.devices.begin(), run.devices.end(), index) > 0)
      rank = formatted(", rank {}", run.rank->rank);
  }
  const std::string& identity = device.uuid.empty() ? device.pci_bus_id : device.uuid;
  return formatted("{} {} (device {}{})", device.host, identity.empty() ? device.name : identity, index,
                   rank);
}

Table findings_table(const analysis::Fleet& fleet, bool has_cards) {
  const std::vector<Finding> findings = analysis::findings_and_undecided(fleet.health);
  const bool is_of_hosts = !has_cards && fleet.health.verdict() == HealthVerdict::not_judged;
  Table table{"Health: " +
              (is_of_hosts ? "no findings, and no card was measured" : analysis::verdict_text(fleet.health))};
  if (!findings.empty()) table.columns.assign(3, {"", Align::left});
  std::map<std::string, std::size_t> counts;
  for (const auto& finding : findings) {
    if (++counts[finding.kind] > most_findings_of_a_kind) continue;
    const std::string place = finding.device ? place_of(*finding.device, fleet) + ": " : "";
    table.rows.push_back(row_of(finding, place));
  }
  for (const auto& [kind, count] : counts) {
    if (count > most_findings_of_a_kind)
      table.rows.push_back(
          {{}, {kind, Tone::bad}, {formatted("and {} more, in the file", count - most_findings_of_a_kind)}});
  }
  table.notes = fleet.health.notes;
  if (const auto hosts = analysis::hosts_to_drain(fleet.health, fleet.devices); !hosts.empty())
    table.notes.insert(table.notes.begin(), formatted("{} to drain: {}.", counted(hosts.size(), "host"),
                                                      analysis::short_list(hosts)));
  std::set<std::string> undecided;
  for (const auto& record : fleet.records) {
    if (record.undecided) undecided.insert(record.name);
  }
  if (!undecided.empty())
    table.notes.push_back("Undecided: " + analysis::short_list({undecided.begin(), undecided.end()}));
  if (fleet.kept != analysis::Kept::everything) table.notes.push_back(analysis::note_on(fleet.kept));
  return table;
}

std::string text_of(const std::vector<Table>& tables, const os::Terminal& terminal) {
  std::string text = console_text(tables, terminal);
  text.pop_back();  // the last table's blank line
  return text;
}

}  // namespace

std::string summary_text(const std::vector<analysis::Card>& cards, const std::vector<Record>& records,
                         const HealthReport& health, const os::Terminal& terminal) {
  const Table figures =
      cards.size() == 1 ? table_of_one(cards.front(), records) : table_of_several(cards, records);
  std::vector<Table> tables = {table_of(health, cards.size() > 1)};
  if (!figures.rows.empty()) tables.insert(tables.begin(), figures);
  return text_of(tables, terminal);
}

std::string fleet_summary(const analysis::Fleet& fleet, const os::Terminal& terminal) {
  std::set<std::string> hosts;
  for (const auto& run : fleet.runs) hosts.insert(run.host);
  const std::size_t cards = fleet.cards();
  std::vector<Table> tables = {
      {formatted("{} on {} of {}{}", counted(fleet.runs.size(), "run"), counted(cards, "card"),
                 counted(hosts.size(), "host"), fleet.complete() ? "" : "; incomplete")}};
  for (const auto& table : figure_tables(fleet)) tables.push_back(table);
  for (const auto& table : tables_of(fleet.joined)) tables.push_back(table);
  if (const Table table = accuracy_by_model({&fleet.records}); !table.rows.empty()) tables.push_back(table);
  tables.push_back(findings_table(fleet, cards > 0));
  return text_of(tables, terminal);
}

}  // namespace assay::report

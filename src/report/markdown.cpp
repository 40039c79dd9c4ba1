#include "report/markdown.hpp"

#include <string_view>

#include "report/console.hpp"
#include "report/merge/models.hpp"
#include "report/overview.hpp"
#include "report/streams.hpp"
#include "report/tables.hpp"
#include "result/text.hpp"

namespace assay::report {
namespace {

std::string escaped(const std::string& text) {
  constexpr std::string_view markup = "\\`*_[]<>|#~&$!@";
  std::string plain;
  for (const char letter : printable(text)) {
    // The colon of "://" and the dot of "www." would start a link.
    const bool starts_link = (letter == '/' && !plain.empty() && plain.back() == ':') ||
                             (letter == '.' && plain.size() >= 3 && plain.substr(plain.size() - 3) == "www");
    if (starts_link || markup.find(letter) != std::string_view::npos) plain += '\\';
    plain += letter;
  }
  return plain;
}

// What an item starts with could begin another list, a rule or a block of code.
std::string list_item(const std::string& text) {
  std::string item = escaped(text);
  item.erase(0, item.find_first_not_of(' '));
  const std::size_t at = item.find_first_not_of("0123456789");
  if (at != std::string::npos &&
      std::string_view(at == 0 ? "-+" : ".)").find(item[at]) != std::string_view::npos)
    item.insert(at, "\\");
  return "- " + item + "\n";
}

std::string table_text(const Table& table) {
  std::string text = "\n## " + escaped(table.title) + "\n\n|";
  for (const auto& column : table.columns) text += " " + escaped(column.heading) + " |";
  text += "\n|";
  for (const auto& column : table.columns) text += column.align == Align::left ? "---|" : "--:|";
  for (const auto& row : table.rows) {
    text += "\n|";
    for (const auto& cell : row) text += " " + escaped(cell.text) + " |";
  }
  text += table.notes.empty() ? "\n" : "\n\n";
  for (const auto& note : table.notes) text += list_item(note);
  return text;
}

}  // namespace

std::string markdown_text(const Context& context, const std::vector<Record>& records) {
  std::string text = formatted("# Assay results\n\nAssay {} on {}, {}: {}.\n", escaped(context.assay_version),
                               escaped(context.host), escaped(context.date), summary_line(records));
  for (const auto& device : context.devices) text += "\n" + escaped(device_line(device)) + "\n";
  for (const auto& table : tables_of(records)) text += table_text(table);

  std::string warnings;
  for (const auto& record : records) {
    if (record.sweep_point) continue;
    for (const auto& warning : record.warnings) warnings += list_item(warning_line(record, warning));
  }
  return warnings.empty() ? text : text + "\n## Warnings\n\n" + warnings;
}

std::string markdown_report(const Lineup& lineup) {
  const Conclusion conclusion = conclusion_of(lineup);
  std::string text = formatted("# {}\n\n**{}**: {}.\n", escaped(title_of(lineup)), conclusion.verdict.text,
                               conclusion.counts);
  if (!conclusion.notes.empty()) text += "\n";
  for (const auto& note : conclusion.notes) text += list_item(note);

  const auto add = [&](const std::vector<Table>& tables) {
    for (const auto& table : tables) text += table.rows.empty() ? "" : table_text(table);
  };
  add({findings_table(lineup), headline_table(lineup), failures_table(lineup), runs_table(lineup)});
  std::vector<const std::vector<Record>*> runs;
  runs.reserve(lineup.entrants.size());
  for (const auto& entrant : lineup.entrants) runs.push_back(&entrant.records);
  add({accuracy_by_model(runs)});
  add(overlaid(lineup, lineup.chosen(lineup.entrants.size()), tables_of));
  add({warnings_table(lineup), cards_table(lineup)});
  return text;
}

}  // namespace assay::report

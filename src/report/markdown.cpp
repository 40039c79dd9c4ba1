#include "report/markdown.hpp"

#include <string_view>

#include "report/console.hpp"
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
  for (const auto& note : table.notes) text += "- " + escaped(note) + "\n";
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
    for (const auto& warning : record.warnings)
      warnings += "- " + escaped(warning_line(record, warning)) + "\n";
  }
  return warnings.empty() ? text : text + "\n## Warnings\n\n" + warnings;
}

}  // namespace assay::report

#include "table/tables.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "table/explanation.hpp"
#include "table/matrix_table.hpp"
#include "table/variant_tables.hpp"

namespace assay {
namespace {

template <Table (*Make)(const std::vector<Record>&)>
std::vector<Table> unless_empty(const std::vector<Record>& records) {
  const Table table = Make(records);
  return table.rows.empty() ? std::vector<Table>() : std::vector{table};
}

}  // namespace

const std::vector<ReportSection>& report_sections() {
  static const std::vector<ReportSection> sections = {{speed_tables},
                                                      {variant_tables},
                                                      {unless_empty<kernel_table>},
                                                      {explanation_tables},
                                                      {unless_empty<verification_table>, Kind::verification},
                                                      {unless_empty<accuracy_table>, Kind::accuracy},
                                                      {unless_empty<input_table>, Kind::accuracy},
                                                      {unless_empty<matrix_table>, Kind::accuracy}};
  return sections;
}

std::vector<Table> tables_of(const std::vector<Record>& records) {
  std::vector<Table> tables;
  for (const ReportSection& section : report_sections()) {
    for (Table& table : section.tables(records)) tables.push_back(std::move(table));
  }
  return tables;
}

std::string warning_line(const Record& record, const std::string& warning) {
  return "warning: " + record.title() + ": " + warning;
}

std::string verdict_word(const Record& record) {
  if (record.status != Status::ok) return to_string(record.status);
  if (!record.checked) return record.disturbed ? "unchecked and disturbed" : "unchecked";
  if (record.disturbed) return "disturbed";
  return record.undecided ? "undecided" : "ok";
}

std::string summary_line(const std::vector<Record>& records) {
  std::map<std::tuple<bool, Status, std::string>, int> counts;  // plain statuses come first
  for (const auto& record : records) {
    const std::string verdict = verdict_word(record);
    if (!record.sweep_point) ++counts[{verdict != to_string(record.status), record.status, verdict}];
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [key, count] : counts) parts.push_back(formatted("{} {}", count, std::get<2>(key)));
  // A tuned case passes on its best point, but a point that failed still fails the run.
  std::size_t failed_points = 0;
  for (const auto& record : records) {
    if (!record.sweep_point && record.warning("failed_points") != nullptr)
      failed_points +=
          static_cast<std::size_t>(std::clamp(record.value("failed_points").value_or(1), 1.0, 1e9));
  }
  if (failed_points > 0) parts.push_back(counted(failed_points, "failed point"));
  return parts.empty() ? "no results" : joined(parts, ", ");
}

}  // namespace assay

#include "report/tables.hpp"

#include <map>

#include "result/text.hpp"

namespace assay::report {

std::vector<Table> tables_of(const std::vector<Record>& records) {
  std::vector<Table> tables = speed_tables(records);
  for (const Table& table : {kernel_table(records), accuracy_table(records), input_table(records)}) {
    if (!table.rows.empty()) tables.push_back(table);
  }
  return tables;
}

std::string warning_line(const Record& record, const std::string& warning) {
  return "warning: " + record.title() + ": " + warning;
}

std::string summary_line(const std::vector<Record>& records) {
  std::map<Status, int> counts;
  int unchecked = 0;
  for (const auto& record : records) {
    if (!record.sweep_point)
      ++(record.status == Status::ok && !record.checked ? unchecked : counts[record.status]);
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size() + 1);
  for (const auto& [status, count] : counts) parts.push_back(formatted("{} {}", count, to_string(status)));
  if (unchecked > 0) parts.push_back(formatted("{} unchecked", unchecked));
  return parts.empty() ? "no results" : joined(parts, ", ");
}

}  // namespace assay::report

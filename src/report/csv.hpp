#pragma once

#include <string>
#include <vector>

#include "assay/record.hpp"
#include "report/lineup.hpp"

namespace assay::report {

// In quotes. Text that a spreadsheet would take for a formula gets an apostrophe in front.
std::string csv_quoted(const std::string& text);

// One row a record. docs/results.md describes the columns.
std::string csv_text(const std::vector<Record>& records);

// The same, after columns that say which file and card each row is from.
std::string csv_report(const Lineup& lineup);

}  // namespace assay::report

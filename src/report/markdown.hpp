#pragma once

#include <string>
#include <vector>

#include "assay/record.hpp"
#include "report/lineup.hpp"
#include "result/context.hpp"

namespace assay::report {

// The console's tables with every column, and the warnings. Names and messages stay plain text.
std::string markdown_text(const Context& context, const std::vector<Record>& records);

// The verdict and the headline figures, then the tables of every card.
std::string markdown_report(const Lineup& lineup);

}  // namespace assay::report

#pragma once

#include <string>
#include <vector>

#include "assay/record.hpp"
#include "result/context.hpp"

namespace assay::report {

// The console's tables with every column, and the warnings. Names and messages stay plain text.
std::string markdown_text(const Context& context, const std::vector<Record>& records);

}  // namespace assay::report

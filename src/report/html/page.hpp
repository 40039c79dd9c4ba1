#pragma once

#include <string>

#include "report/lineup.hpp"

namespace assay::report::html {

// One self-contained file with no script. docs/report.md describes it.
std::string page(const Lineup& lineup);

}  // namespace assay::report::html

#pragma once

#include <vector>

#include "report/lineup.hpp"

namespace assay::cli {

// With the installed reference runs for their cards.
report::Lineup lineup_of(std::vector<ResultFile> files);

}  // namespace assay::cli

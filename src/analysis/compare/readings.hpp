#pragma once

#include <string>
#include <vector>

#include "analysis/compare/pairing.hpp"

namespace assay::analysis {

// Adds a note for each card that is in both runs, and whose error counters have grown or whose firmware has
// changed.
void note_readings(const CardPairs& cards, const ResultFile& old_file, const ResultFile& new_file,
                   std::vector<std::string>& notes);

}  // namespace assay::analysis

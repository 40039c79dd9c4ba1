// What a verdict could not judge, in files and in words.
#pragma once

#include <string>
#include <vector>

#include "record/result_file.hpp"

namespace assay::analysis {

// Returns the gaps of the file's own verdict, and those that show in the file: it has no verdict, or no
// result.
std::vector<Gap> gaps_in(const ResultFile& file);

// Returns the gaps that are left of one card after two runs on it.
std::vector<Gap> gaps_of_both(const std::vector<Gap>& first, const std::vector<Gap>& second);

// "healthy", "healthy (not judged: ecc, nvlink)", "undecided (not judged: memory_speed)" or "2 findings"
std::string verdict_text(const HealthReport& health);

// Returns the findings, each with its action. Rows with no action follow: one of the kind "undecided" for
// each card that could not be judged, and one of the kind "waived" for each finding that a policy has set
// aside.
std::vector<Finding> findings_and_undecided(const HealthReport& health);

}  // namespace assay::analysis

// The cases behind a sweep's findings, each judged again by MPFR. Every reported figure and verdict is
// theirs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "accuracy/sweep/findings.hpp"
#include "accuracy/sweep/plan.hpp"

namespace assay::accuracy {

struct Witness {
  Input input;
  Bits got = 0;
  Verdict verdict;
};

struct Witnesses {
  std::optional<Witness> worst_error;
  std::optional<Witness> worst_distance;
  std::optional<Witness> worst_absolute;
  std::optional<Witness> worst_relative;
  std::optional<Witness> over_bound;  // the one that is furthest over
  std::optional<Witness> by_fault[fault_kinds];
  std::optional<Witness> wrong_special_case;
  std::optional<Witness> only_input;
  std::vector<Witness> by_binade;
  std::vector<Witness> failures;
};

// Throws if a worst case is not what the sweep said.
Witnesses witnesses_of(const Reference& reference, const Plan& plan, const Findings& findings);

// Why the function fails, if it does: a wrong NaN, a wrong special case or a broken bound.
std::optional<std::string> breach(const Witnesses& witnesses, const Plan& plan);

}  // namespace assay::accuracy

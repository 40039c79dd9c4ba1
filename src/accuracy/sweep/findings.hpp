// What a whole sweep, or one shard of it, has found.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "accuracy/catalog/inputs.hpp"
#include "accuracy/judge/tally.hpp"

namespace assay::accuracy {

struct Finding {
  Input input;
  Bits got = 0;
  std::uint32_t score = 0;
  std::uint64_t order = 0;  // the greater wins a tie
};

struct Findings {
  std::array<std::uint64_t, counted::kinds> counts{};
  std::uint64_t digest = 0;
  std::uint64_t settled_by_mpfr = 0;
  std::uint64_t undecided = 0;
  std::uint64_t microseconds = 0;
  std::map<int, Finding> worst;   // by the indices in namespace `ranked`
  std::vector<Finding> failures;  // the first ones
  std::vector<Finding> specials;

  void keep_if_worse(int kind, const Finding& finding);
  // Adds the findings for inputs that come after these.
  void merge(const Findings& later);

  std::uint64_t with_distance() const;
  std::uint64_t inputs() const;
  std::uint64_t misrounded() const {
    return inputs() - counts[0] - counts[counted::unrepresentable] - undecided;
  }
};

}  // namespace assay::accuracy

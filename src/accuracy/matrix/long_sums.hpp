// What a unit's way of adding costs in practice. It is measured on the unit, and needs no model.
#pragma once

#include <cstdint>

#include "accuracy/matrix/unit.hpp"

namespace assay::matrix {

constexpr int long_sum_terms = 4096;
constexpr int terms_between_promotions = 128;

// The mean relative errors of dot products whose factors are uniform in [0, 1]. The exact sums are of the
// factors after rounding to the type, so these are the errors of the accumulation alone.
struct LongSums {
  double error = 0;           // if the sum stays in the unit's accumulator
  double promoted_error = 0;  // if it is moved to a float on the ordinary cores every so often
  std::uint64_t digest = 0;   // of the results' bits
};

LongSums long_sums(const Unit& unit);

}  // namespace assay::matrix

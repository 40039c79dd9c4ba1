// True values, from MPFR.
#pragma once

#include <cstdint>
#include <vector>

#include "accuracy/functions.hpp"

namespace assay::accuracy {

struct Exact {
  // Rounded to odd: cut to a double, whose last bit is set if anything was lost. It then rounds to a float,
  // and lies among the floats, exactly as the true value does.
  double value;
  bool is_whole_truth;
};

// For inputs given as their bits. It uses all cores.
std::vector<Exact> exact_values(const Function& function, const std::vector<std::uint32_t>& inputs);

}  // namespace assay::accuracy

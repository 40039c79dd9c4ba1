// Finds a unit's model from its results alone, by striking out every model that one of them contradicts.
#pragma once

#include <optional>
#include <vector>

#include "accuracy/matrix/unit.hpp"

namespace assay::matrix {

struct Fit {
  // Explains every result on ordinary numbers. It is empty if no model does.
  std::optional<Model> model;
  // Whether it also explains those at the ends of the range.
  bool is_exact = false;
};

// Tries some thousands of drawn dot products, and `further` ones. Where the results cannot tell two models
// apart, it gives the plainer.
Fit find_model(const Unit& unit, const std::vector<Dot>& further = {});

}  // namespace assay::matrix

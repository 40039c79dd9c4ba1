#pragma once

#include <functional>

#include "assay/case.hpp"
#include "suite/ml/matrix_type.hpp"

namespace assay::suite {

// A kernel that does nothing but issue the best matrix instruction that it was built with, on random
// operands with full mantissas.
struct MatrixLoad {
  const char* instruction;
  double flops;  // of one launch
  Buffer<float> sums;
  Buffer<float> expected;  // the result must match this to the bit
  std::function<void()> launch;
};

// Skips the case where there is no instruction for this type. The metric `operands` says "random", or
// "exact" where no model of the unit fits and they are chosen so that nothing is rounded.
MatrixLoad matrix_load(Case& c, Element type);

}  // namespace assay::suite

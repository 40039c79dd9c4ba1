#pragma once

#include <string>
#include <vector>

#include "assay/benchmark.hpp"

namespace assay::detail {

struct Axis {
  std::string name;
  std::vector<Value> values;
  bool closed = false;  // the command line can only narrow it
};

struct Definition {
  std::string name;
  Callback<void, Case&> body;
  std::vector<Axis> axes;
  int order = 0;
  double weight = 0.25;
  std::vector<std::string> keywords;
};

}  // namespace assay::detail

namespace assay::harness {

using Definitions = std::vector<const detail::Definition*>;

// In run order.
Definitions registered();

}  // namespace assay::harness

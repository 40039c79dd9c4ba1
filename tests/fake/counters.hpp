// What the fake GPU's counters read.
#pragma once

#include <optional>
#include <vector>

#include "assay/value.hpp"

namespace assay::fake {

inline constexpr int counting_passes = 3;

struct Readings {
  std::optional<std::vector<Params>> of_launches;  // without them, counters are not permitted
  std::optional<Params> activity;                  // likewise
};

// They start empty, and last until a test changes them.
Readings& readings();

}  // namespace assay::fake

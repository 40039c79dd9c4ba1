// Turns a tree into instructions.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "accuracy/formula/program.hpp"
#include "accuracy/formula/tree.hpp"

namespace assay::accuracy::formula {

struct Code {
  std::vector<Instruction> instructions;
  std::uint32_t registers = 2;
};

struct Folded {
  std::uint32_t index;  // among the constants
  Sign sign;            // `either` if it is not known
};

// Says which nodes are constants of the program. It must take at least pi and the literals.
using Fold = std::function<std::optional<Folded>(NodeId)>;

Code compile(const Tree& tree, NodeId root, const Fold& fold);

}  // namespace assay::accuracy::formula

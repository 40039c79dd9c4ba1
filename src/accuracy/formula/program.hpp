// A compiled formula: instructions for a machine with an accumulator and registers.
#pragma once

#include <cstdint>

#include "accuracy/formula/primitive.hpp"

namespace assay::accuracy::formula {

enum class Op : std::uint8_t {
  store,
  jump,
  jump_if_zero,

  // Of the accumulator.
  negate,
  absolute,
  square_root,
  exp,
  log,
  floor,
  is_nan,
  sign_bit,
  is_tiny,  // whether two or three terms of a series are as good as this arithmetic gets
  primitive,

  // With an operand.
  load,
  add,
  subtract,
  multiply,
  divide,
  less,
  less_or_equal,
  equal,
  about,        // the first, give or take a fraction of it: twice the second
  is_beyond,    // |a| > b, by the midpoint alone: for choosing between forms that both hold
  exact_power,  // a^b for a > 0 if it is seen to be rational, or else NaN
  exact_log,    // of a to the whole base b, if it is seen to be whole, or else NaN
};

struct alignas(8) Instruction {
  Op op;
  Primitive function;
  bool takes_constant;  // and not a register
  bool is_reversed;     // the operand comes first
  std::uint32_t index;  // of the operand, or of the instruction to jump to
};

// The first two hold x and y.
inline constexpr unsigned register_count = 32;

}  // namespace assay::accuracy::formula

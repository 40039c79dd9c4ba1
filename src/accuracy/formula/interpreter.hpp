// Runs a compiled formula in any arithmetic, on the host or the GPU.
#pragma once

#include <cmath>
#include <cstdint>

#include "accuracy/formula/operations.hpp"
#include "accuracy/formula/program.hpp"

namespace assay::accuracy::formula {

template <class Value>
ASSAY_HOST_DEVICE Value with_operand(Instruction step, const Value& value, const Value& operand) {
  if (step.op == Op::load || is_unknown(operand)) return operand;
  return result_of(step.op, step.is_reversed ? operand : value, step.is_reversed ? value : operand);
}

// A Value is a Number or a Scaled, and `constant(i)` gives one. The first two registers hold x and y.
template <class Value, class Constants>
ASSAY_HOST_DEVICE Value interpret(const Instruction* code, std::uint32_t length, const Constants& constant,
                                  Value* registers) {
  Value value = registers[0];
  for (std::uint32_t next = 0; next < length && !is_unknown(value);) {
    const Instruction step = code[next++];
    if (step.op >= Op::load) {
      const Value operand = step.takes_constant ? constant(step.index) : registers[step.index];
      value = with_operand(step, value, operand);
    } else if (step.op >= Op::negate) {
      value = result_of(step.op, step.function, value);
    } else if (step.op == Op::store) {
      registers[step.index] = value;
    } else if (step.op == Op::jump || sign_of(value) == Sign::zero) {
      next = step.index;
    } else if (sign_of(value) == Sign::either && !is_nan(value)) {
      value.ball.radius = HUGE_VAL;
      value.ball.side = Sign::either;
    }
  }
  return value;
}

}  // namespace assay::accuracy::formula

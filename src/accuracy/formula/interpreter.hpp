// Runs a compiled formula in any arithmetic, on the host or the GPU.
#pragma once

#include <cstdint>

#include "accuracy/formula/operations.hpp"
#include "accuracy/formula/program.hpp"

namespace assay::accuracy::formula {

// `constant(i)` gives a Number. `registers[i]` is one, and the first two hold x and y.
template <class A, class Constants, class Registers>
ASSAY_HOST_DEVICE Number<A> interpret(const Instruction* code, std::uint32_t length, const Constants& constant,
                                      Registers& registers) {
  Number<A> value = exact_number<A>(0);
  for (std::uint32_t next = 0; next < length && !is_unknown(value);) {
    const Instruction step = code[next++];
    if (step.op >= Op::load) {
      const Number<A> operand = step.takes_constant ? constant(step.index) : registers[step.index];
      if (step.op == Op::load || is_unknown(operand)) {
        value = operand;
      } else {
        value = result_of(step.op, step.is_reversed ? operand : value, step.is_reversed ? value : operand);
      }
    } else if (step.op >= Op::negate) {
      value = result_of(step.op, step.function, value);
    } else if (step.op == Op::store) {
      registers[step.index] = value;
    } else if (step.op == Op::jump || sign_of(value) == Sign::zero) {
      next = step.index;
    } else if (sign_of(value) == Sign::either && !is_nan(value)) {
      return unknown<A>();
    }
  }
  return value;
}

}  // namespace assay::accuracy::formula

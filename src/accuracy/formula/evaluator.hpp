// A formula as a reference, on the host or the GPU.
#pragma once

#include <cstdint>

#include "accuracy/formula/interpreter.hpp"
#include "accuracy/formula/outcome.hpp"

namespace assay::accuracy::formula {

struct Constant {
  Number<DoubleArithmetic> in_double;
  Number<DdArithmetic> in_dd;
};

// It points into the memory of whichever processor runs it.
struct Evaluator {
  const Instruction* code;
  const Constant* constants;
  std::uint32_t length;

  ASSAY_HOST_DEVICE Number<DoubleArithmetic> in_double(double x, double y) const {
    return run<DoubleArithmetic>(x, y, [this](std::uint32_t i) { return constants[i].in_double; });
  }

  ASSAY_OUT_OF_LINE Number<DdArithmetic> in_dd(double x, double y) const {
    return run<DdArithmetic>(x, y, [this](std::uint32_t i) { return constants[i].in_dd; });
  }

  ASSAY_HOST_DEVICE Rough rough(double x, double y) const {
    const Rough first = rough_of(in_double(x, y));
    if (!is_worth_refining(first)) return first;
    const Rough second = rough_of(shortened(in_dd(x, y)));
    return second.band <= first.band ? second : first;
  }

  ASSAY_HOST_DEVICE Estimate precise(double x, double y) const { return estimate_of(in_dd(x, y)); }

 private:
  // Left as they are until they are stored in.
  template <class A>
  union Registers {
    ASSAY_HOST_DEVICE Registers() {}  // NOLINT(modernize-use-equals-default): that would be deleted
    Number<A> numbers[register_count];
  };

  template <class A, class Constants>
  ASSAY_HOST_DEVICE Number<A> run(double x, double y, const Constants& constant) const {
    Registers<A> registers;
    registers.numbers[0] = exact_number<A>(x);
    registers.numbers[1] = exact_number<A>(y);
    return interpret<A>(code, length, constant, registers.numbers);
  }
};

}  // namespace assay::accuracy::formula

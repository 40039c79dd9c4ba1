// A compiled formula: instructions for a machine with an accumulator and registers.
#pragma once

#include <cstdint>

#include "base/portable.hpp"

// Keeps the interpreter's loop small, and quick to compile.
#define ASSAY_OUT_OF_LINE ASSAY_HOST_DEVICE inline __attribute__((noinline))

// The primitives are the few functions that an arithmetic computes itself. All others are defined by them,
// and call each only on the interval noted here. The special ones are in `precise` and `exact`.
// clang-format off
#define ASSAY_ELEMENTARY_PRIMITIVES(ROW)                                    \
  ROW(exp) /* no overflow or underflow */  ROW(expm1) /* [-2, 2] */         \
  ROW(log)                                 ROW(log1p) /* [-1/2, 1/2] */     \
  ROW(sin)  ROW(cos)                       ROW(atan) /* [-8, 8] */
#define ASSAY_SPECIAL_PRIMITIVES(ROW)                                       \
  ROW(erf) /* [-1, 1] */  ROW(erfc) /* [1/2, 20] */  ROW(erfcx) /* from 1/2 */ \
  ROW(erfinv) /* [-1/2, 1/2] */            ROW(erfcinv) /* (0, 1/2] */      \
  ROW(lgamma) /* above 0 */                ROW(tgamma) /* (0, 150] */       \
  ROW(digamma) ROW(i0e) ROW(i1e) /* all above 0 */                          \
  ROW(j0)  ROW(j1)                         ROW(y0)  ROW(y1) /* both above 0 */
// clang-format on

namespace assay::accuracy::formula {

#define ASSAY_NAME_OF(name) name,
enum class Primitive : std::uint8_t {
  ASSAY_ELEMENTARY_PRIMITIVES(ASSAY_NAME_OF) ASSAY_SPECIAL_PRIMITIVES(ASSAY_NAME_OF)
};
#undef ASSAY_NAME_OF

enum class Op : std::uint8_t {
  store,
  jump,
  jump_if_zero,

  // These act on the accumulator alone.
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

  // These take an operand too.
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

// The first two registers hold x and y.
inline constexpr unsigned register_count = 32;

}  // namespace assay::accuracy::formula

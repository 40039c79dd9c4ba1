// The references in double, for the host and the GPU alike: references::expf_row::at(x).
#pragma once

#include <cmath>

#include "accuracy/function_table.hpp"
#include "gpu/portable.hpp"

namespace assay::accuracy::references {

ASSAY_HOST_DEVICE inline bool bounded(double x) { return fabs(x) < HUGE_VAL; }

// A float's ulp halves below 1, so a value that only rounds to 1 in double must not read as 1.
ASSAY_HOST_DEVICE inline double under_one(double value, bool is_under) {
  return is_under && fabs(value) >= 1 ? copysign(1 - 0x1p-53, value) : value;
}

// x less the nearest even number, which is exact.
ASSAY_HOST_DEVICE inline double within_one_turn(double half_turns) {
  return half_turns - 2 * rint(half_turns / 2);
}

// Not every C library has sinpi and cospi.
ASSAY_HOST_DEVICE inline double sine_of_half_turns(double x) {
  const double turned = within_one_turn(x);
  const double angle = fabs(turned) > 0.5 ? 1 - fabs(turned) : fabs(turned);
  return copysign(sin(M_PI * angle), angle == 0 ? x : turned);
}

ASSAY_HOST_DEVICE inline double cosine_of_half_turns(double x) {
  return under_one(sin(M_PI * (0.5 - fabs(within_one_turn(x)))), x != rint(x));
}

#define ASSAY_DEFINE_REFERENCE(name, reference, exact, opencl, cuda)     \
  struct name##_row {                                                    \
    ASSAY_HOST_DEVICE static double at(double x) { return (reference); } \
  };
ASSAY_FUNCTION_TABLE(ASSAY_DEFINE_REFERENCE)
#undef ASSAY_DEFINE_REFERENCE

}  // namespace assay::accuracy::references

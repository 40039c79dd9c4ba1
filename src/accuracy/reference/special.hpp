// The references of the special functions, as `precise::NAME(x)` and `rough::NAME(x)`: erf, erfc, erfcx,
// normcdf, erfinv, erfcinv, normcdfinv, tgamma, lgamma, j0, j1, y0 and y1.
#pragma once

#include "accuracy/reference/bessel.hpp"
#include "accuracy/reference/error_function.hpp"
#include "accuracy/reference/gamma.hpp"
#include "accuracy/reference/inverse_error_function.hpp"

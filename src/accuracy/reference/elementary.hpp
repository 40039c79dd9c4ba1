// References that judge the elementary functions of doubles: `precise::exp(x)` and the like.
//
// They take every double, and give the special cases of C23's Annex F. A radius is 2^-92 of the value or
// less, but grows with the exponent for exponentials and powers, to 2^-86. It is 0 where the result is known
// exactly.
//
// These names hide the C library's, so code in `precise` calls those as `::sqrt`.
#pragma once

#include "accuracy/reference/algebraic.hpp"
#include "accuracy/reference/hyperbolic.hpp"
#include "accuracy/reference/inverse_trigonometric.hpp"
#include "accuracy/reference/logarithms.hpp"
#include "accuracy/reference/powers.hpp"
#include "accuracy/reference/trigonometric.hpp"

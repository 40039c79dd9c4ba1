// The functions of reference/ml.hpp, correctly rounded, by the rules of special.hpp. They underflow a little
// before the end of MPFR's range.
#pragma once

#include <mpfr.h>

namespace assay::accuracy::exact {

int relu(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
int elu(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
int celu(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
int sigmoid(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
int softplus(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
int logsigmoid(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
int silu(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
int gelu(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
int gelu_tanh(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
int mish(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);

}  // namespace assay::accuracy::exact

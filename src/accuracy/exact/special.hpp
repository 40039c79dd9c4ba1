// Correctly rounded functions that MPFR 4.1 lacks, spells otherwise or is slow at.
//
// They keep MPFR's rules: any precisions and rounding, a return of 0 only for an exact result, and beyond its
// range of exponents an inexact zero or largest number. Special cases are those of C and CUDA.
#pragma once

#include <mpfr.h>

namespace assay::accuracy::exact {

int rcp(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
int rsqrt(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
int rcbrt(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);

int sinpi(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
int cospi(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
int tanpi(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
int acospi(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);

int erf(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
int erfc(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
int erfcx(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
int normcdf(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
int erfinv(mpfr_ptr result, mpfr_srcptr y, mpfr_rnd_t rounding);
int erfcinv(mpfr_ptr result, mpfr_srcptr y, mpfr_rnd_t rounding);
int normcdfinv(mpfr_ptr result, mpfr_srcptr y, mpfr_rnd_t rounding);

int tgamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
// The logarithm of the gamma function's magnitude.
int lgamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);

int j0(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
int j1(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
int y0(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
int y1(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);

}  // namespace assay::accuracy::exact

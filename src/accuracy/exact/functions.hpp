// Correctly rounded functions that MPFR 4.1 lacks, spells otherwise or is slow at.
//
// They keep MPFR's rules: any precisions and rounding, a return of 0 only for an exact result, and beyond its
// range of exponents an inexact zero or largest number. Special cases are those of C and CUDA. The ML
// functions underflow a little before the end of MPFR's range.
#pragma once

#include <mpfr.h>

#include <type_traits>

#include "accuracy/catalog/function_table.hpp"

namespace assay::accuracy::exact {

using Unary = int(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
using Binary = int(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t rounding);

// Every row of the function table is declared. Only those whose `exact` column says exact::NAME are defined.
#define ASSAY_DECLARE(name, arguments, ...) \
  std::conditional_t<Arguments::arguments == Arguments::x, Unary, Binary> name;
ASSAY_FUNCTION_TABLE(ASSAY_DECLARE)
#undef ASSAY_DECLARE

// i0 and i1 times exp(-x), for finite x >= 0. Formulas are built on them.
Unary i0e;
Unary i1e;

}  // namespace assay::accuracy::exact

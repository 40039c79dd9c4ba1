// OpenCL's native_ functions, which take only floats. Each stands for a function of the function table, with
// an error and a range that the device chooses.
#pragma once

#define ASSAY_NATIVE_FUNCTIONS(ROW) \
  ROW(native_cos, cos)              \
  ROW(native_divide, div)           \
  ROW(native_exp, exp)              \
  ROW(native_exp10, exp10)          \
  ROW(native_exp2, exp2)            \
  ROW(native_log, log)              \
  ROW(native_log10, log10)          \
  ROW(native_log2, log2)            \
  ROW(native_powr, pow)             \
  ROW(native_recip, rcp)            \
  ROW(native_rsqrt, rsqrt)          \
  ROW(native_sin, sin)              \
  ROW(native_sqrt, sqrt)            \
  ROW(native_tan, tan)

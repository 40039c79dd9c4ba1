// An MPFR number that frees itself. It can be passed wherever MPFR takes one.
#pragma once

#include <mpfr.h>

namespace assay::accuracy {

class Real {
 public:
  // NaN, until it is set.
  explicit Real(mpfr_prec_t bits) { mpfr_init2(value_, bits); }
  Real(mpfr_prec_t bits, double value) : Real(bits) { mpfr_set_d(value_, value, MPFR_RNDN); }

  // Copies are exact: they take the precision too.
  explicit Real(mpfr_srcptr other) : Real(mpfr_get_prec(other)) { mpfr_set(value_, other, MPFR_RNDN); }
  Real(const Real& other) : Real(other.get()) {}
  Real(Real&& other) noexcept : Real(MPFR_PREC_MIN) { mpfr_swap(value_, other.value_); }
  Real& operator=(Real other) noexcept {
    mpfr_swap(value_, other.value_);
    return *this;
  }
  ~Real() { mpfr_clear(value_); }

  mpfr_ptr get() { return value_; }
  mpfr_srcptr get() const { return value_; }
  operator mpfr_ptr() { return value_; }
  operator mpfr_srcptr() const { return value_; }
  // Some of MPFR's functions are macros that reach inside.
  mpfr_ptr operator->() { return value_; }
  mpfr_srcptr operator->() const { return value_; }

 private:
  mpfr_t value_;
};

}  // namespace assay::accuracy

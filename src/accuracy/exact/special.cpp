#include <cmath>

#include "accuracy/exact/functions.hpp"
#include "accuracy/exact/real.hpp"
#include "accuracy/exact/rounding.hpp"

namespace assay::accuracy::exact {
namespace {

double sign_of(mpfr_srcptr x) { return mpfr_signbit(x) ? -1 : 1; }

// x less the nearest multiple of `period`, which is exact.
Real reduced(mpfr_srcptr x, double period) {
  Real rest(mpfr_get_prec(x));
  mpfr_remainder(rest, x, Real(2, period), MPFR_RNDN);
  return rest;
}

// A finite angle in half turns, as a whole number of right angles and at most half of one more.
class Angle {
 public:
  explicit Angle(mpfr_srcptr x) : rest_(reduced(x, 0.5)) {
    Real whole(8);
    mpfr_sub(whole, reduced(x, 2), rest_, MPFR_RNDN);
    quadrant_ = static_cast<int>(2 * mpfr_get_d(whole, MPFR_RNDN) + 4) % 4;
  }

  int quadrant() const { return quadrant_; }
  mpfr_srcptr rest() const { return rest_; }

  void rest_in_radians(mpfr_ptr radians) const {
    mpfr_const_pi(radians, MPFR_RNDN);
    mpfr_mul(radians, radians, rest_, MPFR_RNDN);
  }

 private:
  Real rest_;
  int quadrant_;
};

// Computes the sine of the angle plus some right angles. If that is 0, the result is `zero`, with its sign.
int sine(mpfr_ptr result, const Angle& angle, int right_angles, double zero, mpfr_rnd_t rounding) {
  const int quadrant = (angle.quadrant() + right_angles) % 4;
  const bool near_peak = quadrant % 2 == 1;
  const int sign = quadrant < 2 ? 1 : -1;
  if (mpfr_zero_p(angle.rest())) return exactly(result, near_peak ? sign : zero);
  if (near_peak && is_a_hair(result, 2.0 * mpfr_get_exp(angle.rest()) + 3))
    return beside(result, sign, -sign, rounding);
  return settled(result, rounding, [&](mpfr_ptr value) {
    angle.rest_in_radians(value);
    (near_peak ? mpfr_cos : mpfr_sin)(value, value, MPFR_RNDN);
    mpfr_mul_si(value, value, sign, MPFR_RNDN);
  });
}

// pi Y_n(x), for n of 0 or 1 and x of 1 or more, from the power series. Its terms grow to about e^x.
void sum_neumann_series(mpfr_ptr sum, long order, mpfr_srcptr x) {
  const mpfr_prec_t bits = mpfr_get_prec(sum);
  Real half(x);
  mpfr_div_2ui(half, half, 1, MPFR_RNDN);
  Real square(2 * mpfr_get_prec(x));
  mpfr_sqr(square, half, MPFR_RNDN);
  // Term k is (-1)^k (x/2)^(2k+n) / (k! (k+n)!), with a weight of 2 log(x/2) - psi(k+1) - psi(k+n+1).
  Real term(bits);
  Real weight(bits);
  Real part(bits);
  mpfr_pow_si(term, half, order, MPFR_RNDN);
  mpfr_log(weight, half, MPFR_RNDN);
  mpfr_const_euler(part, MPFR_RNDN);
  mpfr_add(weight, weight, part, MPFR_RNDN);
  mpfr_mul_2ui(weight, weight, 1, MPFR_RNDN);
  mpfr_sub_si(weight, weight, order, MPFR_RNDN);
  mpfr_si_div(sum, -order, half, MPFR_RNDN);
  for (long k = 1; mpfr_get_exp(term) > -bits; ++k) {
    mpfr_fma(sum, term, weight, sum, MPFR_RNDN);
    mpfr_mul(term, term, square, MPFR_RNDN);
    mpfr_div_si(term, term, -k * (k + order), MPFR_RNDN);
    mpfr_set_si(part, 2 * k + order, MPFR_RNDN);
    mpfr_div_si(part, part, k * (k + order), MPFR_RNDN);
    mpfr_sub(weight, weight, part, MPFR_RNDN);
  }
}

// MPFR takes milliseconds just before its asymptotic series sets in.
int neumann(mpfr_ptr result, long order, mpfr_srcptr x, mpfr_rnd_t rounding) {
  if (!mpfr_regular_p(x) || mpfr_cmp_ui(x, 1) < 0 || mpfr_cmp_si(x, mpfr_get_prec(result) * 2 / 3) > 0)
    return mpfr_yn(result, order, x, rounding);
  return settled(result, rounding, [&](mpfr_ptr value) {
    const mpfr_prec_t bits = mpfr_get_prec(value) + mpfr_get_si(x, MPFR_RNDU) * 3 / 2;
    Real sum(bits);
    for (mpfr_prec_t cancelled = 32;; cancelled *= 2) {
      mpfr_set_prec(sum, bits + cancelled);
      sum_neumann_series(sum, order, x);
      if (mpfr_regular_p(sum) && mpfr_get_exp(sum) > 16 - cancelled) break;
    }
    mpfr_const_pi(value, MPFR_RNDN);
    mpfr_div(value, sum, value, MPFR_RNDN);
  });
}

// Adds up a series that starts with `sum`. `advance(term, k)` turns term k - 1 into term k.
template <class Advance>
void sum_series(mpfr_ptr sum, Advance advance) {
  Real term(sum);
  for (long k = 1; mpfr_get_exp(term) > mpfr_get_exp(sum) - mpfr_get_prec(sum); ++k) {
    advance(term.get(), k);
    mpfr_add(sum, sum, term, MPFR_RNDN);
  }
}

// I_n(x), for n of 0 or 1 and finite x > 0, and times exp(-x) if `is_damped`.
void modified_bessel(mpfr_ptr value, long order, mpfr_srcptr x, bool is_damped) {
  const mpfr_prec_t bits = mpfr_get_prec(value) + 32;
  Real sum(bits);
  Real factor(bits);
  // The terms of the asymptotic series fall to about exp(-2 x).
  const bool is_far = mpfr_cmp_si(x, bits) > 0;
  if (is_far) {
    mpfr_const_pi(sum, MPFR_RNDN);
    mpfr_mul(sum, sum, x, MPFR_RNDN);
    mpfr_mul_2ui(sum, sum, 1, MPFR_RNDN);
    mpfr_rec_sqrt(sum, sum, MPFR_RNDN);
    sum_series(sum, [&](mpfr_ptr term, long k) {
      mpfr_mul_si(term, term, (2 * k - 1) * (2 * k - 1) - 4 * order, MPFR_RNDN);
      mpfr_div_si(term, term, 8 * k, MPFR_RNDN);
      mpfr_div(term, term, x, MPFR_RNDN);
    });
  } else {
    mpfr_div_2ui(factor, x, 1, MPFR_RNDN);
    mpfr_pow_si(sum, factor, order, MPFR_RNDN);
    mpfr_sqr(factor, factor, MPFR_RNDN);
    sum_series(sum, [&](mpfr_ptr term, long k) {
      mpfr_mul(term, term, factor, MPFR_RNDN);
      mpfr_div_si(term, term, k * (k + order), MPFR_RNDN);
    });
  }
  if (is_far != is_damped) {
    mpfr_exp(factor, x, MPFR_RNDN);
    (is_far ? mpfr_mul : mpfr_div)(sum, sum, factor, MPFR_RNDN);
  }
  mpfr_set(value, sum, MPFR_RNDN);
}

int modified_bessel(mpfr_ptr result, long order, mpfr_srcptr x, bool is_damped, mpfr_rnd_t rounding) {
  const int sign = order == 0 ? 1 : static_cast<int>(sign_of(x));
  if (mpfr_nan_p(x)) return exactly(result, NAN);
  if (mpfr_inf_p(x)) return exactly(result, sign * HUGE_VAL);
  if (mpfr_zero_p(x)) return exactly(result, order == 0 ? 1 : sign * 0.0);
  Real size(x);
  mpfr_abs(size, size, MPFR_RNDN);
  if (!is_damped && mpfr_get_d(size, MPFR_RNDN) > static_cast<double>(mpfr_get_emax()) * M_LN2 - 1)
    return mpfr_set_si_2exp(result, sign, mpfr_get_emax(), rounding);
  return settled(result, rounding, [&](mpfr_ptr value) {
    modified_bessel(value, order, size, is_damped);
    mpfr_mul_si(value, value, sign, MPFR_RNDN);
  });
}

}  // namespace

int cast(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) { return mpfr_set(result, x, rounding); }

int rcp(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) { return mpfr_ui_div(result, 1, x, rounding); }

int rsqrt(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  return mpfr_zero_p(x) ? rcp(result, x, rounding) : mpfr_rec_sqrt(result, x, rounding);
}

int rcbrt(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  Real root(mpfr_get_prec(x));
  if (mpfr_cbrt(root, x, MPFR_RNDN) == 0) return rcp(result, root, rounding);
  return settled(result, rounding, [&](mpfr_ptr value) {
    mpfr_cbrt(value, x, MPFR_RNDN);
    rcp(value, value, MPFR_RNDN);
  });
}

int sinpi(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  if (mpfr_number_p(x) == 0) return exactly(result, NAN);
  return sine(result, Angle(x), 0, sign_of(x) * 0.0, rounding);
}

int cospi(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  if (mpfr_number_p(x) == 0) return exactly(result, NAN);
  return sine(result, Angle(x), 1, 0.0, rounding);
}

int tanpi(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  if (mpfr_number_p(x) == 0) return exactly(result, NAN);
  const Angle angle(x);
  const bool near_pole = angle.quadrant() % 2 == 1;
  if (mpfr_zero_p(angle.rest())) {
    const double size = near_pole ? HUGE_VAL : sign_of(x) * 0.0;
    return exactly(result, angle.quadrant() < 2 ? size : -size);
  }
  if (mpfr_cmpabs(angle.rest(), Real(2, 0.25)) == 0)
    return exactly(result, near_pole ? -sign_of(angle.rest()) : sign_of(angle.rest()));
  return settled(result, rounding, [&](mpfr_ptr value) {
    angle.rest_in_radians(value);
    mpfr_tan(value, value, MPFR_RNDN);
    if (near_pole) mpfr_si_div(value, -1, value, MPFR_RNDN);
  });
}

int acospi(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  if (mpfr_nan_p(x) || mpfr_cmpabs_ui(x, 1) > 0) return exactly(result, NAN);
  if (mpfr_integer_p(x) != 0) return exactly(result, (1 - mpfr_get_d(x, MPFR_RNDN)) / 2);
  if (is_a_hair(result, mpfr_get_exp(x))) return beside(result, 0.5, -mpfr_sgn(x), rounding);
  return settled(result, rounding, [&](mpfr_ptr value) {
    Real pi(mpfr_get_prec(value));
    mpfr_const_pi(pi, MPFR_RNDN);
    mpfr_acos(value, x, MPFR_RNDN);
    mpfr_div(value, value, pi, MPFR_RNDN);
  });
}

int tgamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) { return mpfr_gamma(result, x, rounding); }

int lgamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  int sign = 0;
  if (!mpfr_regular_p(x) || mpfr_get_exp(x) > -8) return mpfr_lgamma(result, &sign, x, rounding);
  // MPFR's reflection of a small argument is slow.
  return settled(result, rounding, [&](mpfr_ptr value) {
    mpfr_gamma(value, x, MPFR_RNDN);
    mpfr_abs(value, value, MPFR_RNDN);
    mpfr_log(value, value, MPFR_RNDN);
  });
}

int digamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) { return mpfr_digamma(result, x, rounding); }

int i0(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  return modified_bessel(result, 0, x, false, rounding);
}
int i1(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  return modified_bessel(result, 1, x, false, rounding);
}
int i0e(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  return modified_bessel(result, 0, x, true, rounding);
}
int i1e(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  return modified_bessel(result, 1, x, true, rounding);
}

int j0(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) { return mpfr_j0(result, x, rounding); }

int j1(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  return mpfr_inf_p(x) ? exactly(result, sign_of(x) * 0.0) : mpfr_j1(result, x, rounding);
}

int y0(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) { return neumann(result, 0, x, rounding); }
int y1(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) { return neumann(result, 1, x, rounding); }

}  // namespace assay::accuracy::exact

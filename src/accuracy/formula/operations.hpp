// What the instructions do to numbers, beyond adding, multiplying and dividing.
#pragma once

#include <cmath>

#include "accuracy/formula/number.hpp"
#include "accuracy/formula/program.hpp"

namespace assay::accuracy::formula {

inline constexpr double vast = 0x1p800;

template <class A>
ASSAY_HOST_DEVICE bool is_vast(const Number<A>& a) {
  constexpr double log_of_vast = 555;
  return is_far(a) && lower_end(a.ball) > log_of_vast;
}

template <class A>
ASSAY_HOST_DEVICE Number<A> truth_value(bool holds) {
  return exact_number<A>(holds ? 1 : 0);
}

template <class A>
ASSAY_HOST_DEVICE Number<A> sign_bit(const Number<A>& a) {
  if (is_exact(a)) return truth_value<A>(std::signbit(A::rough(a.ball.mid)));
  const Sign sign = sign_of(a);
  return sign == Sign::either ? unknown<A>() : truth_value<A>(sign == Sign::minus);
}

template <class A>
ASSAY_HOST_DEVICE Number<A> absolute(const Number<A>& a) {
  if (is_exact(a)) return std::signbit(A::rough(a.ball.mid)) ? negated(a) : a;
  const Sign sign = sign_of(a);
  if (sign != Sign::either) return sign == Sign::minus ? negated(a) : a;
  return near(Ball<A>{A::exactly(0), greatest_size(a.ball), Sign::either});
}

template <class A>
ASSAY_HOST_DEVICE Number<A> square_root(const Number<A>& a) {
  if (is_special(a)) return detail::special<A>(std::sqrt(A::rough(a.ball.mid)));
  const Sign sign = sign_of(a);
  if (sign != Sign::plus) return sign == Sign::minus ? exact_number<A>(NAN) : unknown<A>();
  if (!is_far(a) && detail::is_in_range(a.ball)) return near(root(a.ball));
  const Ball<A> log = log_of_size(a);
  return from_log(widened(A::product(log.mid, A::exactly(0.5)), log.radius / 2, log.side), Sign::plus);
}

template <class A>
ASSAY_HOST_DEVICE Number<A> exponential(const Number<A>& a) {
  if (!is_finite(a)) return A::rough(a.ball.mid) < 0 ? exact_number<A>(0) : a;
  if (!is_vast(a)) return from_log(as_ball(a), Sign::plus);
  return {with_sign(Ball<A>{A::exactly(vast), HUGE_VAL, Sign::plus}, a.far), Sign::plus};
}

template <class A>
ASSAY_HOST_DEVICE Number<A> logarithm(const Number<A>& a) {
  const Sign sign = sign_of(a);
  if (sign == Sign::minus) return exact_number<A>(NAN);
  if (is_special(a)) return sign == Sign::zero ? exact_number<A>(-HUGE_VAL) : a;
  return sign == Sign::either ? unknown<A>() : near(log_of_size(a));
}

template <class A>
ASSAY_HOST_DEVICE Number<A> applied(Primitive function, const Number<A>& a) {
  if (!is_finite(a)) return exact_number<A>(NAN);
  return is_far(a) ? unknown<A>() : near(applied(function, a.ball));
}

// a (1 + d), for any d up to twice `fraction` in size, which is small.
template <class A>
ASSAY_HOST_DEVICE Number<A> about(const Number<A>& a, const Number<A>& fraction) {
  if (is_special(a)) return a;
  const auto most = 2 * greatest_size(as_ball(fraction));
  if (is_far(a)) return {unbounded_sum(a.ball, Ball<A>{A::exactly(0), 2 * most, Sign::either}), a.far};
  const auto radius = (a.ball.radius + greatest_size(a.ball) * most) * (1 + slack) + A::least_radius;
  return near(Ball<A>{a.ball.mid, radius, size_of_mid(a.ball) == 0 ? a.ball.side : Sign::either});
}

template <class A>
ASSAY_HOST_DEVICE Number<A> floored(const Number<A>& a) {
  if (is_special(a)) return a;
  return is_vast(a) ? about(a, exact_number<A>(1 / vast)) : near(floored(as_ball(a)));
}

template <class A>
ASSAY_HOST_DEVICE Number<A> compared(Op op, const Number<A>& a, const Number<A>& b) {
  if (is_nan(a) || is_nan(b)) return truth_value<A>(false);
  Sign difference = Sign::zero;
  if (is_finite(a) && is_finite(b)) {
    difference = sign_of(is_special(b) ? a : sum(a, negated(b)));
  } else if (A::rough(a.ball.mid) != A::rough(b.ball.mid)) {
    difference = A::rough(a.ball.mid) < A::rough(b.ball.mid) ? Sign::minus : Sign::plus;
  }
  if (difference == Sign::either) return unknown<A>();
  return truth_value<A>(difference == Sign::zero ? op != Op::less : difference == Sign::minus && op != Op::equal);
}

template <class A>
ASSAY_HOST_DEVICE bool is_tiny(const Number<A>& a) {
  return is_far(a) ? upper_end(a.ball) < -A::log_limit : greatest_size(a.ball) < A::tiny();
}

template <class A>
ASSAY_HOST_DEVICE Number<A> result_of(Op op, Primitive function, const Number<A>& a) {
  switch (op) {
    case Op::negate: return negated(a);
    case Op::absolute: return absolute(a);
    case Op::square_root: return square_root(a);
    case Op::exp: return exponential(a);
    case Op::log: return logarithm(a);
    case Op::floor: return floored(a);
    case Op::is_nan: return truth_value<A>(is_nan(a));
    case Op::sign_bit: return sign_bit(a);
    case Op::is_tiny: return truth_value<A>(is_tiny(a));
    default: return applied(function, a);
  }
}

template <class A>
ASSAY_HOST_DEVICE Number<A> result_of(Op op, const Number<A>& a, const Number<A>& b) {
  switch (op) {
    case Op::add:
    case Op::subtract: return sum(a, op == Op::add ? b : negated(b));
    case Op::multiply: return product(a, b);
    case Op::divide: return quotient(a, b);
    case Op::about: return about(a, b);
    case Op::is_beyond:
      return truth_value<A>(is_far(a) ? A::rough(a.ball.mid) > 0 : size_of_mid(a.ball) > size_of_mid(b.ball));
    case Op::exact_power:
    case Op::exact_log:
      if (!is_exact(a) || !is_exact(b) || is_special(a) || is_special(b)) return exact_number<A>(NAN);
      return near(Ball<A>{op == Op::exact_power ? A::exact_power(a.ball.mid, b.ball.mid)
                                                : A::exact_log(a.ball.mid, b.ball.mid),
                          0, Sign::zero});
    default: return compared(op, a, b);
  }
}

}  // namespace assay::accuracy::formula

// Random formulas, and their values straight from MPFR, owing nothing to the code under test.
#pragma once

#include <mpfr.h>

#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "accuracy/exact/functions.hpp"
#include "accuracy/exact/real.hpp"
#include "accuracy/reference/holding.hpp"

namespace assay::accuracy::oracle {

inline constexpr mpfr_prec_t bits = 640;

// One evaluation. Unless `shake` is 0, it moves each inexact result a little, to show how much that matters.
struct Run {
  double x;
  double y;
  std::uint64_t shake;
  bool has_failed = false;

  Real finish(Real value, int ternary) {
    if (ternary == 0) return value;
    has_failed = has_failed || mpfr_regular_p(value) == 0 || std::abs(mpfr_get_exp(value)) > 100000000;
    if (shake == 0) return value;
    Real nudge(bits);
    ++shake;
    mpfr_mul_d(nudge, value, (gpu::random_fraction(shake, 0) + 1) * (shake % 4 < 2 ? 0x1p-600 : -0x1p-600),
               MPFR_RNDN);
    mpfr_add(value, value, nudge, MPFR_RNDN);
    return value;
  }
};

struct Expression {
  std::string text;
  std::function<Real(Run&)> value;
};

struct Unary {
  const char* name;
  int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
};

struct Binary {
  const char* name;
  int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
};

// The first `common_unaries` are what most formulas are made of.
inline constexpr int common_unaries = 9;
// clang-format off
inline const std::vector<Unary> unaries = {
    {"-", mpfr_neg}, {"exp", mpfr_exp}, {"log", mpfr_log}, {"sqrt", mpfr_sqrt}, {"abs", mpfr_abs},
    {"tanh", mpfr_tanh}, {"erf", exact::erf}, {"cos", mpfr_cos}, {"sin", mpfr_sin},
    {"exp2", mpfr_exp2}, {"exp10", mpfr_exp10}, {"expm1", mpfr_expm1}, {"log2", mpfr_log2}, {"log10", mpfr_log10},
    {"log1p", mpfr_log1p}, {"cbrt", mpfr_cbrt}, {"rcbrt", exact::rcbrt}, {"rsqrt", exact::rsqrt}, {"rcp", exact::rcp},
    {"tan", mpfr_tan}, {"sinpi", exact::sinpi}, {"cospi", exact::cospi}, {"tanpi", exact::tanpi},
    {"asin", mpfr_asin}, {"acos", mpfr_acos}, {"atan", mpfr_atan}, {"sinh", mpfr_sinh}, {"cosh", mpfr_cosh},
    {"asinh", mpfr_asinh}, {"acosh", mpfr_acosh}, {"atanh", mpfr_atanh}, {"floor", mpfr_rint_floor},
    {"ceil", mpfr_rint_ceil}, {"trunc", mpfr_rint_trunc}, {"round", mpfr_rint_round}, {"rint", mpfr_rint},
    {"erfc", exact::erfc}, {"erfcx", exact::erfcx}, {"normcdf", exact::normcdf}, {"erfinv", exact::erfinv},
    {"erfcinv", exact::erfcinv}, {"normcdfinv", exact::normcdfinv}, {"tgamma", exact::tgamma},
    {"lgamma", exact::lgamma}, {"j0", exact::j0}, {"j1", exact::j1}, {"y0", exact::y0}, {"y1", exact::y1},
    {"digamma", exact::digamma}, {"i0", exact::i0}, {"i1", exact::i1},
    {"relu", exact::relu}, {"elu", exact::elu}, {"celu", exact::celu}, {"sigmoid", exact::sigmoid},
    {"softplus", exact::softplus}, {"logsigmoid", exact::logsigmoid}, {"silu", exact::silu}, {"gelu", exact::gelu},
    {"gelu_tanh", exact::gelu_tanh}, {"mish", exact::mish}};

inline constexpr int common_binaries = 4;
inline const std::vector<Binary> binaries = {
    {"+", mpfr_add}, {"-", mpfr_sub}, {"*", mpfr_mul}, {"/", mpfr_div}, {"^", mpfr_pow}, {"atan2", mpfr_atan2},
    {"hypot", mpfr_hypot}, {"fmax", mpfr_max}, {"fmin", mpfr_min}, {"fdim", mpfr_dim}, {"fmod", mpfr_fmod}};
// clang-format on

inline Expression variable(char name) {
  return {{name}, [name](Run& run) { return Real(bits, name == 'x' ? run.x : run.y); }};
}

inline Expression literal(const std::string& text) {
  return {text, [text](Run& run) {
            Real value(bits);
            const int ternary = mpfr_strtofr(value, text.c_str(), nullptr, 0, MPFR_RNDN);
            return run.finish(value, ternary);
          }};
}

// MPFR would take minutes over some functions of such a number.
inline bool is_extreme(const Real& a) { return mpfr_regular_p(a) != 0 && std::abs(mpfr_get_exp(a)) > 3000; }

inline Expression applied(const Unary& unary, const Expression& a) {
  return {"(" + std::string(unary.name) + "(" + a.text + "))", [unary, a](Run& run) {
            Real value = a.value(run);
            run.has_failed = run.has_failed || (is_extreme(value) && unary.function != mpfr_log);
            if (run.has_failed) return value;
            Real result(bits);
            const int ternary = unary.function(result, value, MPFR_RNDN);
            return run.finish(result, unary.function == mpfr_rint ? 0 : ternary);
          }};
}

inline Expression applied(const Binary& binary, const Expression& a, const Expression& b) {
  const std::string name = binary.name;
  return {name.size() == 1 ? "(" + a.text + name + b.text + ")" : name + "(" + a.text + ", " + b.text + ")",
          [binary, a, b](Run& run) {
            Real first = a.value(run);
            const Real second = b.value(run);
            run.has_failed =
                run.has_failed || (binary.name[1] != 0 && (is_extreme(first) || is_extreme(second)));
            if (run.has_failed) return first;
            const int ternary = binary.function(first, first, second, MPFR_RNDN);
            return run.finish(first, ternary);
          }};
}

inline Expression choice(const Expression& a, const Expression& b, const Expression& then,
                         const Expression& otherwise) {
  return {"(" + a.text + " < " + b.text + " ? " + then.text + " : " + otherwise.text + ")", [=](Run& run) {
            const Real first = a.value(run);
            const Real second = b.value(run);
            return (mpfr_less_p(first, second) != 0 ? then : otherwise).value(run);
          }};
}

// NOLINTNEXTLINE(misc-no-recursion)
inline Expression random_expression(holding::Draws& draws, int depth) {
  const auto pick = [&](std::size_t count) { return static_cast<std::size_t>(draws.whole(0, count - 1.0)); };
  const std::size_t kind = depth == 0 ? pick(4) : 2 + pick(18);
  if (kind < 3) return variable(kind < 2 || pick(2) == 0 ? 'x' : 'y');
  static const std::vector<std::string> literals = {"1",   "1",     "1", "2",      "3",       "0.5",
                                                    "0.1", "1.702", "0", "1e-300", "0x1p1000"};
  if (kind < 5) return literal(literals[pick(literals.size())]);
  const Expression a = random_expression(draws, depth - 1);
  if (kind < 11) return applied(unaries[pick(kind < 9 ? common_unaries : unaries.size())], a);
  const Expression b = pick(4) == 0 ? literal("1") : random_expression(draws, depth - 1);
  if (kind < 19) return applied(binaries[pick(kind < 17 ? common_binaries : binaries.size())], a, b);
  const Expression then = random_expression(draws, depth - 1);
  return choice(a, b, then, random_expression(draws, depth - 1));
}

// Good to 2^-300 of itself. There is none where it is out of range or depends too much on rounding.
inline std::optional<Real> value_at(const Expression& expression, double x, double y) {
  Run plain{x, y, 0};
  Real value = expression.value(plain);
  if (plain.has_failed) return std::nullopt;
  for (const std::uint64_t shake : {1, 2, 3, 4}) {
    Run shaken{x, y, shake};
    Real other = expression.value(shaken);
    if (shaken.has_failed || mpfr_nan_p(value) != mpfr_nan_p(other)) return std::nullopt;
    if (shaken.shake == shake) break;  // nothing was inexact
    if (mpfr_nan_p(value) != 0) continue;
    if (mpfr_signbit(value) != mpfr_signbit(other)) return std::nullopt;
    if (mpfr_equal_p(value, other) != 0) continue;
    mpfr_reldiff(other, value, other, MPFR_RNDN);
    if (!(std::fabs(mpfr_get_d(other, MPFR_RNDN)) < 0x1p-320)) return std::nullopt;
  }
  return value;
}

}  // namespace assay::accuracy::oracle

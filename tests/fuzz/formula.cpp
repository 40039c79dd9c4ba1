// The quick evaluators of whatever parses must agree with MPFR's.
#include "accuracy/formula/formula.hpp"

#include <cmath>

#include "fuzz/target.hpp"

namespace assay::fuzz {
namespace {

// Outside the floats' range a value need only be as far out.
bool agrees(accuracy::Rough quick, accuracy::Rough truth) {
  if (!(quick.band < 0.5) || !(truth.band < 0.5)) return true;
  if (std::isnan(truth.value) || std::isnan(quick.value))
    return std::isnan(truth.value) == std::isnan(quick.value);
  const double size = std::fabs(truth.value);
  if (size > 0x1p140) return quick.value * std::copysign(1, truth.value) > 0x1p130;
  if (size < 0x1p-200) return std::fabs(quick.value) < 0x1p-160;
  return std::fabs(quick.value - truth.value) <= 2 * (quick.band + truth.band + 0x1p-52) * size;
}

}  // namespace

void try_input(const std::string& input) {
  const accuracy::formula::Formula formula(input);
  for (const double x : {0.0, 0.75, -3.0, 1e-30, 1e20, HUGE_VAL}) {
    const double y = 2.5;
    const accuracy::Rough truth = narrowed(formula.exact(x, y).estimate);
    require(agrees(formula.evaluator().rough(x, y), truth), "the rough value is within its band");
    require(agrees(narrowed(formula.evaluator().precise(x, y)), truth),
            "the precise value is within its radius");
  }
}

}  // namespace assay::fuzz

#include "accuracy/exact.hpp"

#include <mpfr.h>

#include <array>
#include <cmath>

#include "accuracy/function_table.hpp"
#include "gpu/float_format.hpp"
#include "os/parallel.hpp"

namespace assay::accuracy {
namespace {

class Real {
 public:
  explicit Real(mpfr_prec_t bits) { mpfr_init2(value_, bits); }
  Real(const Real&) = delete;
  Real& operator=(const Real&) = delete;
  ~Real() { mpfr_clear(value_); }

  mpfr_ptr get() { return value_; }

 private:
  mpfr_t value_;
};

// MPFR has sinpi and cospi only from 4.2. The angle is in [0, 1/2], and what is computed of it at most 1/4.
int quarter_wave(mpfr_ptr result, double angle, bool sine, bool negative, mpfr_rnd_t rounding) {
  constexpr mpfr_prec_t angle_bits = 256;
  const bool mirrored = angle > 0.25;
  Real radians(angle_bits);
  mpfr_const_pi(radians.get(), MPFR_RNDN);
  mpfr_mul_d(radians.get(), radians.get(), mirrored ? 0.5 - angle : angle, MPFR_RNDN);
  const int inexact = (sine != mirrored ? mpfr_sin : mpfr_cos)(result, radians.get(), rounding);
  if (negative) mpfr_neg(result, result, rounding);
  return inexact;
}

int exact_sinpi(mpfr_ptr result, mpfr_srcptr input, mpfr_rnd_t rounding) {
  const double x = mpfr_get_d(input, MPFR_RNDN);
  const double turned = std::remainder(x, 2.0);
  const double angle = std::abs(turned) > 0.5 ? 1 - std::abs(turned) : std::abs(turned);
  return quarter_wave(result, angle, true, std::signbit(angle == 0 ? x : turned), rounding);
}

int exact_cospi(mpfr_ptr result, mpfr_srcptr input, mpfr_rnd_t rounding) {
  const double turned = std::abs(std::remainder(mpfr_get_d(input, MPFR_RNDN), 2.0));
  return quarter_wave(result, turned > 0.5 ? 1 - turned : turned, false, turned > 0.5, rounding);
}

using ExactFunction = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);

#define ASSAY_EXACT_OF(name, reference, exact, opencl, cuda) ExactFunction{exact},
constexpr std::array exact_functions = {ASSAY_FUNCTION_TABLE(ASSAY_EXACT_OF)};
#undef ASSAY_EXACT_OF

}  // namespace

std::vector<Exact> exact_values(const Function& function, const std::vector<std::uint32_t>& inputs) {
  std::vector<Exact> values(inputs.size());
  const std::size_t slice = mpfr_buildopt_tls_p() != 0 ? 64 : inputs.size() + 1;
  os::parallel_for(inputs.size(), slice, [&](std::size_t first, std::size_t last) {
    Real input(53);
    Real result(53);
    for (std::size_t i = first; i < last; ++i) {
      mpfr_set_d(input.get(), gpu::F32::decode(inputs[i]), MPFR_RNDN);
      const bool cut = exact_functions.at(function.row)(result.get(), input.get(), MPFR_RNDZ) != 0;
      const double value = mpfr_get_d(result.get(), MPFR_RNDZ);
      const bool lost = !std::isnan(value) && (cut || mpfr_cmp_d(result.get(), value) != 0);
      values[i] = {gpu::bit_cast<double>(gpu::bit_cast<std::uint64_t>(value) | (lost ? 1 : 0)), !lost};
    }
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);  // it would outlive the thread
  });
  return values;
}

}  // namespace assay::accuracy

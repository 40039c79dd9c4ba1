// Holds one result to its reference. The GPU, the host and the MPFR stage all run this same code.
#pragma once

#include <cmath>
#include <cstdint>

#include "gpu/float_format.hpp"

namespace assay::accuracy {

// How far from the true value a reference may be, as a fraction of it. The double libraries are 16 times
// closer.
inline constexpr double reference_band = 0x1p-46;

enum class Fault : std::uint8_t { wrong_nan, wrong_inf, flushed, wrong_zero_sign, none };
inline constexpr int fault_kinds = static_cast<int>(Fault::none);

struct Verdict {
  std::uint32_t expected;  // the correctly rounded result
  std::uint32_t distance;  // 0 for a wrong NaN, which has none
  Fault fault;
  bool has_error;
  double error;
  bool is_certain;  // false if another value within the reference's band would be judged otherwise
};

namespace detail {

// At a power of two the ulp doubles, and the error with it. The references know their side of 1, where whole
// binades of inputs land.
template <class Format>
ASSAY_HOST_DEVICE bool ulp_is_in_doubt(const gpu::Placed& placed) {
  return placed.bits % Format::smallest_normal == 0 && placed.bits > Format::smallest_normal &&
         placed.bits != Format::one && fabs(placed.remainder) <= placed.ulps * reference_band;
}

template <class Format>
ASSAY_HOST_DEVICE void judge_misrounded(std::uint32_t got, Verdict& verdict) {
  const std::uint32_t size = got & ~Format::sign;
  const std::uint32_t expected_size = verdict.expected & ~Format::sign;
  const bool same_sign = ((got ^ verdict.expected) & Format::sign) == 0;
  const std::uint32_t gap = size > expected_size ? size - expected_size : expected_size - size;
  verdict.distance = same_sign ? gap : size + expected_size;
  if (size == Format::infinity || expected_size == Format::infinity) {
    verdict.fault = Fault::wrong_inf;
  } else if (size == 0 && expected_size == 0) {
    verdict.fault = Fault::wrong_zero_sign;
    verdict.distance = 1;
  } else if (size == 0 && expected_size < Format::smallest_normal) {
    verdict.fault = Fault::flushed;
  }
}

}  // namespace detail

// Nearly every result is plainly right: within half an ulp of all that the reference might be. This finds
// those at a third of the cost of `judge`, and gives the same error. For any other result it gives 0.5.
template <class Format>
ASSAY_HOST_DEVICE double error_if_plainly_right(std::uint32_t got, double reference) {
  constexpr double band_in_ulps = reference_band * (1U << Format::digits);
  const auto high_bits = static_cast<std::uint32_t>(gpu::bit_cast<std::uint64_t>(reference) >> 32U);
  const int exponent = static_cast<int>(high_bits >> 20U & 0x7ffU) - 1023;
  const double per_ulp = gpu::power_of_two(
      Format::digits - 1 - (exponent < Format::min_exponent ? Format::min_exponent : exponent));
  const double error = fabs(Format::decode(got) - reference) * per_ulp;
  const bool same_sign = ((got & Format::sign) != 0) == (high_bits >> 31U != 0);
  return error < 0.5 - band_in_ulps && same_sign ? error : 0.5;
}

template <class Format>
ASSAY_HOST_DEVICE Verdict judge(std::uint32_t got, double reference) {
  const std::uint32_t size = got & ~Format::sign;
  const bool got_nan = size > Format::infinity;
  if (reference != reference)
    return {Format::nan, 0, got_nan ? Fault::none : Fault::wrong_nan, false, 0, true};

  const gpu::Placed placed = Format::place(fabs(reference));
  const std::uint32_t expected =
      placed.bits | (gpu::bit_cast<std::int64_t>(reference) < 0 ? Format::sign : 0);
  if (got_nan) return {expected, 0, Fault::wrong_nan, false, 0, true};

  Verdict verdict{expected, 0, Fault::none,
                  size < Format::infinity &&
                      placed.bits<Format::infinity, fabs(Format::decode(got) - reference) * placed.per_ulp,
                                  0.5 - fabs(placed.remainder)>
                              placed.ulps *
                          reference_band};
  if (got != expected) {
    detail::judge_misrounded<Format>(got, verdict);
    if (detail::ulp_is_in_doubt<Format>(placed)) verdict.is_certain = false;
  }
  return verdict;
}

}  // namespace assay::accuracy

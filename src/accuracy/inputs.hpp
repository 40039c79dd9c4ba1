// The inputs of a sweep, each found from its index alone.
#pragma once

#include <cstdint>

#include "gpu/float_format.hpp"

namespace assay::accuracy {

// A float's place in the order -NaN, -inf ... -0, +0 ... +inf, +NaN.
ASSAY_HOST_DEVICE inline std::uint32_t ordinal_of(std::uint32_t bits) {
  return (bits & gpu::F32::sign) != 0 ? ~bits : bits | gpu::F32::sign;
}

ASSAY_HOST_DEVICE inline std::uint32_t bits_at(std::uint32_t ordinal) {
  return (ordinal & gpu::F32::sign) != 0 ? ordinal ^ gpu::F32::sign : ~ordinal;
}

struct Inputs {
  std::uint32_t first = 0;                        // an ordinal
  std::uint64_t span = std::uint64_t{1} << 32U;   // how many floats lie in the range
  std::uint64_t count = std::uint64_t{1} << 32U;  // how many of them are tried
  std::uint64_t seed = 0;

  ASSAY_HOST_DEVICE bool is_exhaustive() const { return count == span; }
  bool spans(std::uint32_t bits) const {
    return ordinal_of(bits) >= first && ordinal_of(bits) - first < span;
  }

  // A sample takes one input at random from each of `count` equal strata, so none is tried twice.
  ASSAY_HOST_DEVICE std::uint32_t at(std::uint32_t index) const {
    if (is_exhaustive()) return bits_at(first + index);
    const std::uint64_t start = index * span / count;
    const std::uint64_t width = (index + std::uint64_t{1}) * span / count - start;
    const std::uint64_t offset = (gpu::random_bits(seed, index) >> 32U) * width >> 32U;
    return bits_at(first + static_cast<std::uint32_t>(start + offset));
  }
};

}  // namespace assay::accuracy

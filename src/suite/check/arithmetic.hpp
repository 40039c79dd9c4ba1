// The units' work that a thread does alone. The host runs the same code for its reference.
#pragma once

#include <cmath>
#include <cstdint>

#include "number/format.hpp"
#include "suite/check/work.hpp"

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define ASSAY_DEVICE_OR_HOST(device, host) device
#define ASSAY_UNROLL _Pragma("unroll")
#else
#define ASSAY_DEVICE_OR_HOST(device, host) host
#define ASSAY_UNROLL
#endif

namespace assay::suite {

ASSAY_HOST_DEVICE inline void fp32_step(Draws& draws, std::uint32_t flip, Signature& signature) {
  const float a = draws.single();
  const float b = draws.single();
  const float c = draws.single();
  signature.add(fmaf(a, b, c), flip);
  signature.add(a * c);
  signature.add(b + c);
}

ASSAY_HOST_DEVICE inline void fp64_step(Draws& draws, std::uint32_t flip, Signature& signature) {
  const double a = draws.wide();
  const double b = draws.wide();
  const double c = draws.wide();
  signature.add(fma(a, b, c), flip);
  signature.add(a * c);
  signature.add(b + c);
}

ASSAY_HOST_DEVICE inline void integer_step(Draws& draws, std::uint32_t flip, Signature& signature) {
  const std::uint32_t a = draws.word();
  const std::uint32_t b = draws.word();
  const std::uint32_t c = draws.word();
  signature.add((a * b + c) ^ flip);
  signature.add(static_cast<std::uint32_t>(std::uint64_t{a} * c >> 32U));
  signature.add((a << b % 32) - (c >> b % 32));
  signature.add((a & b) | (~a & c));
  signature.add(a < b ? a : b);
  signature.add(static_cast<std::uint32_t>(ASSAY_DEVICE_OR_HOST(__popc(c), __builtin_popcount(c))));
}

// The hardware's approximations must agree to the bit among multiprocessors, and with the host in their
// total.
ASSAY_HOST_DEVICE inline void special_step(Draws& draws, std::uint32_t flip, Signature& signature) {
  const float x = fabsf(draws.single());
  const float angle = static_cast<float>(static_cast<std::int32_t>(draws.word())) * 0x1p-30F;
  const float results[] = {ASSAY_DEVICE_OR_HOST(__sinf(angle), std::sin(angle)),
                           ASSAY_DEVICE_OR_HOST(__cosf(angle), std::cos(angle)),
                           ASSAY_DEVICE_OR_HOST(__expf(angle), std::exp(angle)),
                           ASSAY_DEVICE_OR_HOST(__log2f(x), std::log2(x)),
                           ASSAY_DEVICE_OR_HOST(rsqrtf(x), 1 / std::sqrt(x)),
                           ASSAY_DEVICE_OR_HOST(__fdividef(angle, 1 + x), angle / (1 + x))};
  for (const float result : results) {
    signature.add(result, flip);
    signature.total += fabsf(result);
    flip = 0;
  }
}

ASSAY_HOST_DEVICE inline std::uint32_t half_bits(float value) {
#if defined(__CUDA_ARCH__)
  std::uint16_t bits = 0;  // NOLINT(misc-const-correctness): the assembly writes it
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
#elif defined(__HIP_DEVICE_COMPILE__)
  return gpu::bit_cast<std::uint16_t>(static_cast<_Float16>(value));
#else
  return static_cast<std::uint32_t>(format_of(Element::f16).encode(value));
#endif
}

ASSAY_HOST_DEVICE inline void conversion_step(Draws& draws, std::uint32_t flip, Signature& signature) {
  const float single = draws.single();
  const double wide = draws.wide();
  const std::uint32_t word = draws.word();
  signature.add(static_cast<float>(wide), flip);
  signature.add(static_cast<double>(single));
  signature.add(static_cast<float>(word));
  signature.add(static_cast<double>(word));
  signature.add(static_cast<std::uint32_t>(static_cast<std::int32_t>(single * 0x1p21F)));
  signature.add(static_cast<std::uint32_t>(static_cast<std::int32_t>(wide * 0x1p13)));
  signature.add(half_bits(single));
}

// A block of these threads fills nearly all of a multiprocessor's registers. Each step can be undone, so a
// wrong bit is never lost.
ASSAY_HOST_DEVICE inline Signature fill_registers(Draws draws, int steps) {
  constexpr int count = 232;
  std::uint32_t values[count];
  ASSAY_UNROLL
  for (int i = 0; i < count; ++i) values[i] = draws.word();  // NOLINT(modernize-loop-convert): it must unroll
  for (int step = 0; step < steps; ++step) {
    values[0] ^= draws.flip(step);
    ASSAY_UNROLL
    for (int i = 0; i < count; ++i) values[i] = values[i] * 0x9e3779b1U + values[(i + 1) % count];
  }
  Signature signature;
  ASSAY_UNROLL
  for (int i = 0; i < count; ++i) signature.add(values[i]);  // NOLINT(modernize-loop-convert)
  return signature;
}

template <Unit Which>
ASSAY_HOST_DEVICE Signature compute_alone(Draws draws, int steps) {
  if constexpr (Which == Unit::registers) {
    return fill_registers(draws, steps);
  } else {
    Signature signature;
    for (int step = 0; step < steps; ++step) {
      if constexpr (Which == Unit::fp32) fp32_step(draws, draws.flip(step), signature);
      if constexpr (Which == Unit::fp64) fp64_step(draws, draws.flip(step), signature);
      if constexpr (Which == Unit::integer) integer_step(draws, draws.flip(step), signature);
      if constexpr (Which == Unit::special_functions) special_step(draws, draws.flip(step), signature);
      if constexpr (Which == Unit::conversions) conversion_step(draws, draws.flip(step), signature);
    }
    return signature;
  }
}

// In a step of the shuffles, a lane takes the word of the lane whose number differs in these bits.
ASSAY_HOST_DEVICE inline unsigned lane_mask(int step) { return 1 + static_cast<unsigned>(step) % 31; }

constexpr int steps_with_global_atomics = 8;

// Every bit of shared memory holds 0 in one step and 1 in the next.
ASSAY_HOST_DEVICE inline std::uint32_t stored_word(const Work& work, unsigned place, int step) {
  return shared_word(work, place, step / 2) ^ (step % 2 == 0 ? 0 : ~0U);
}

}  // namespace assay::suite

#undef ASSAY_UNROLL
#undef ASSAY_DEVICE_OR_HOST

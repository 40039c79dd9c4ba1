// For code that runs on the host and on the GPU alike.
#pragma once

#include <cstdint>
#include <cstring>

#if defined(__HIP__)
#include <hip/hip_runtime.h>
#endif

#if defined(__CUDACC__) || defined(__HIP__)
#define ASSAY_HOST_DEVICE __host__ __device__
#else
#define ASSAY_HOST_DEVICE
#endif

namespace assay::gpu {

template <class To, class From>
ASSAY_HOST_DEVICE To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  // NOLINTNEXTLINE(bugprone-undefined-memory-manipulation): CUDA's pairs of halves are plain bits
  memcpy(&to, &from, sizeof to);
  return to;
}

// Returns number `index` of the SplitMix64 sequence for `seed`, so numbers can be drawn in any order.
ASSAY_HOST_DEVICE inline std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t x = seed + (index + 1) * 0x9e3779b97f4a7c15ULL;
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111ebULL;
  return x ^ (x >> 31U);
}

// Returns the same draw as a number in [0, 1).
ASSAY_HOST_DEVICE inline double random_fraction(std::uint64_t seed, std::uint64_t index) {
  return static_cast<double>(random_bits(seed, index) >> 11U) * 0x1p-53;
}

template <class T>
ASSAY_HOST_DEVICE constexpr T divide_up(T count, T size) {
  return (count + size - 1) / size;
}

// Returns the upper 64 bits of a product. Device code has no 128-bit integers before CUDA 11.5.
ASSAY_HOST_DEVICE inline std::uint64_t high_product(std::uint64_t a, std::uint64_t b) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return __umul64hi(a, b);
#else
  return static_cast<std::uint64_t>(static_cast<__uint128_t>(a) * b >> 64U);
#endif
}

}  // namespace assay::gpu

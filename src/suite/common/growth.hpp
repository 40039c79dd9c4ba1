// A chain of multiply-adds that never forgets an error. Each step adds a small share of the value to itself,
// and the value stays between two powers of two, so different values never round to the same one. A chaotic
// map such as x * x - 1.9 loses a third of the flips of a low bit, and every flip of a sign.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "base/portable.hpp"

namespace assay::suite {

// Returns the share at which this many steps grow a value by less than a third.
template <class T>
ASSAY_HOST_DEVICE constexpr T growth_rate(int steps) {
  return static_cast<T>(0.2718281828459045) / static_cast<T>(steps);
}

template <class T>
ASSAY_HOST_DEVICE T grown(T x, T rate) {
  return std::fma(x, rate, x);
}

// Clears the highest bit of the fraction, so that the value can grow by a third and keep its exponent.
template <class T>
ASSAY_HOST_DEVICE T with_room_to_grow(T x) {
  using Word = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  return gpu::bit_cast<T>(gpu::bit_cast<Word>(x) & ~(Word{1} << (std::numeric_limits<T>::digits - 2)));
}

}  // namespace assay::suite

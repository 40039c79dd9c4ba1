// The patterns of the memory test. A pass reads each word, expects the last pattern there, and writes the
// next.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/portable.hpp"

namespace assay::suite {

struct Pattern {
  enum class Type : std::uint8_t { constant, walking_bit, own_address, random };

  Type type;
  std::uint64_t seed;     // of the random words, or the walking bit's first place
  std::uint64_t flipped;  // these bits are inverted in every word

  ASSAY_HOST_DEVICE std::uint64_t at(std::size_t word) const {
    if (type == Type::constant) return flipped;
    if (type == Type::walking_bit) return (std::uint64_t{1} << (word + seed) % 64) ^ flipped;
    if (type == Type::own_address) return (word * sizeof(std::uint64_t)) ^ flipped;
    // Each step is invertible, so no two addresses get the same word.
    const std::uint64_t mixed = (word + seed) * 0x9e3779b97f4a7c15ULL;
    return mixed ^ (mixed >> 32U) ^ flipped;
  }
};

// The part of a pass that one launch does.
struct Stretch {
  std::uint64_t* memory = nullptr;
  std::size_t first = 0;  // both count words, and are even
  std::size_t words = 0;
  bool is_descending = false;
  bool is_checked = false;  // the first pass has nothing to expect
  Pattern expected{};
  Pattern next{};
};

struct Damage {
  unsigned long long words;
  unsigned long long bits;  // those that were wrong in any word
  unsigned long long last_word;
};

}  // namespace assay::suite

// Operands that tell one model from another. A Draw is the style of a whole tile, and gives the same numbers
// on the host and on the GPU.
#pragma once

#include <cstdint>

#include "accuracy/matrix/model.hpp"

namespace assay::matrix {

enum class Reach : std::uint8_t {
  ordinary,  // no subnormal, overflow or underflow, so only the way of adding matters
  tiny,      // products about the smallest floats, or the type's smallest
  huge,      // products about the greatest float, or the type's greatest
  anywhere,
  special,  // as `anywhere`, with some infinities, NaNs, subnormals and arbitrary bits
};
constexpr int reaches = 5;

// A row of A or a column of B, as one instruction reads it.
struct Line {
  std::uint32_t words[8];
};

ASSAY_HOST_DEVICE inline std::uint32_t element_of(const Line& line, int width, int k) {
  return line.words[k * width / 32] >> (k * width % 32) & ~0U >> (32 - width);
}

// The element must still be zero.
ASSAY_HOST_DEVICE inline void put_element(Line& line, int width, int k, std::uint32_t bits) {
  line.words[k * width / 32] |= bits << (k * width % 32);
}

class Draw {
 public:
  ASSAY_HOST_DEVICE Draw(Element type, int depth, Reach reach, std::uint64_t seed)
      : format_(format_of(type)), depth_(depth), reach_(reach), seed_(seed) {
    Dice dice{gpu::random_bits(seed, 0)};
    spread_ = (1 << dice.below(6)) - 1;
    zeros_in_8_ = dice.below(2) * dice.below(8);
    signs_ = dice.below(4);
    fractions_ = dice.below(8);
    mirror_ = dice.below(2) * (1 << dice.below(5));
    const bool ordinary = reach == Reach::ordinary;
    least_ = format_.min_exponent - (ordinary ? 0 : format_.digits - 1);
    most_ = format_.max_exponent;
    if (ordinary) {
      least_ = clamp(-30, least_, 0);
      most_ = clamp(30, 0, most_);
    }
    tops_[0] = dice.between(least_, most_);
    tops_[1] = dice.between(least_, most_);
    if (reach == Reach::tiny || reach == Reach::huge) {
      const int wanted = reach == Reach::tiny ? dice.between(-148, -122) : dice.between(120, 130);
      const int sum = clamp(wanted, 2 * least_ + dice.below(16), 2 * most_);
      tops_[0] = dice.between(clamp(sum - most_, least_, most_), clamp(sum - least_, least_, most_));
      tops_[1] = sum - tops_[0];
    }
  }

  ASSAY_HOST_DEVICE Line row(int index) const { return line(0, index); }
  ASSAY_HOST_DEVICE Line column(int index) const { return line(1, index); }

  ASSAY_HOST_DEVICE float accumulator(int index) const {
    const std::uint64_t bits = gpu::random_bits(seed_ + 3, index);
    Dice dice{bits >> 32U};
    const Format f32 = format_of(Element::f32);
    const auto noise = static_cast<std::uint32_t>(bits);
    if (reach_ == Reach::special && dice.below(8) == 0)
      return gpu::bit_cast<float>(odd_one(f32, dice, noise));
    if (dice.below(reach_ == Reach::tiny ? 2 : 4) == 0) return dice.below(4) == 0 ? -0.0F : 0.0F;
    const int offset = dice.below(2) == 0 ? dice.between(-4, 4) : dice.between(-30, 28);
    const int exponent = clamp(tops_[0] + tops_[1] + offset, -149, 127);
    return gpu::bit_cast<float>(number(f32, exponent, noise) | (dice.below(2) == 0 ? 0U : 1U << 31U));
  }

 private:
  // Many small choices from one random word.
  struct Dice {
    std::uint64_t state;
    ASSAY_HOST_DEVICE int below(int count) {
      state = state * 6364136223846793005ULL + 1442695040888963407ULL;
      return static_cast<int>((state >> 32U) * static_cast<std::uint32_t>(count) >> 32U);
    }
    ASSAY_HOST_DEVICE int between(int least, int most) { return least + below(most - least + 1); }
  };

  ASSAY_HOST_DEVICE static int clamp(int value, int least, int most) {
    if (value < least) return least;
    return value > most ? most : value;
  }

  // Returns a positive finite number. Fractions of all ones make carries, and those of all zeros make ties.
  ASSAY_HOST_DEVICE std::uint32_t number(const Format& format, int exponent, std::uint32_t noise) const {
    const Bits unit = format.smallest_normal;
    if (fractions_ == 0) noise = ~0U;
    if (fractions_ == 1) noise = 0;
    const Bits significand = unit | (noise & (unit - 1));
    const int binades = exponent - format.min_exponent;
    const Bits size = binades < 0 ? significand >> -binades : binades * unit + significand;
    return static_cast<std::uint32_t>(size < format.infinity ? size : format.infinity - 1);
  }

  ASSAY_HOST_DEVICE static std::uint32_t odd_one(const Format& format, Dice& dice, std::uint32_t noise) {
    const Bits sizes[] = {format.infinity, format.first_nan,       format.infinity - 1,
                          Bits{1},         format.smallest_normal, format.magnitude(noise)};
    return static_cast<std::uint32_t>(sizes[dice.below(6)] | (noise & format.sign));
  }

  ASSAY_HOST_DEVICE std::uint32_t element(int side, int index, int k) const {
    const std::uint64_t bits = gpu::random_bits(seed_ + 1 + side, index * most_depth + k);
    Dice dice{bits >> 32U};
    const auto noise = static_cast<std::uint32_t>(bits);
    if (reach_ == Reach::special && dice.below(depth_) == 0) return odd_one(format_, dice, noise);
    // Half of the tiles have products of one sign, whose errors pile up.
    const bool negative = signs_ < 2 ? dice.below(2) == 0 : signs_ == 2 && side == 0;
    const auto sign = static_cast<std::uint32_t>(negative ? format_.sign : 0);
    if (dice.below(8) < zeros_in_8_) return sign;
    return sign | number(format_, clamp(tops_[side] - dice.below(spread_ + 1), least_, most_), noise);
  }

  ASSAY_HOST_DEVICE Line line(int side, int index) const {
    Line line{};
    for (int k = 0; k < depth_; ++k) {
      // A product that cancels an earlier one lays bare what became of the small ones.
      const bool mirrored = (k & mirror_) != 0 && (seed_ >> k & 3U) != 0;
      std::uint32_t bits = element(side, index, mirrored ? k - mirror_ : k);
      if (mirrored && side == 0) bits ^= static_cast<std::uint32_t>(format_.sign);
      put_element(line, format_.width, k, bits);
    }
    return line;
  }

  Format format_;
  int depth_;
  Reach reach_;
  std::uint64_t seed_;
  int spread_;  // how far below `tops_` an exponent may lie
  int zeros_in_8_;
  int signs_;
  int fractions_;
  int mirror_;  // the distance between products that cancel, or 0
  int least_;
  int most_;
  int tops_[2];  // the greatest exponents of A and of B
};

}  // namespace assay::matrix

// The table of number formats. Conversions use only arithmetic, so the host and the GPU agree and no vendor's
// header is needed.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "assay/element.hpp"
#include "base/portable.hpp"

namespace assay {

// A number's bit pattern, in the low bits.
using Bits = std::uint64_t;

ASSAY_HOST_DEVICE inline double power_of_two(int exponent) {
  return gpu::bit_cast<double>(Bits{static_cast<std::uint32_t>(exponent + 1023)} << 52U);
}

// Without infinities, the top exponent holds ordinary numbers, and the only NaN of each sign is all ones.
enum class Infinities : bool { no, yes };

// A format is a value, so that one kernel can serve several. `Word` holds a number's bits: a GPU is quicker
// with 32 of them, where they are enough.
template <class Word>
struct FormatIn {
  const char* name;
  int width;   // in bits, as it is stored
  int digits;  // binary, as std::numeric_limits counts them
  Word sign;   // the sign bit, or 0
  // The remaining fields are 0 in an integer format.
  int max_exponent;
  int min_exponent;
  Word smallest_normal;
  Word infinity;  // the pattern after the largest number, which is the NaN in a format without infinities
  Word first_nan;

  ASSAY_HOST_DEVICE static constexpr FormatIn integer(const char* name, int width, bool is_signed) {
    return {name, width, is_signed ? width - 1 : width, is_signed ? Word{1} << (width - 1) : 0, 0, 0, 0,
            0,    0};
  }

  ASSAY_HOST_DEVICE static constexpr FormatIn floating(const char* name, int exponent_bits, int fraction_bits,
                                                       Infinities infinities) {
    const int width = 1 + exponent_bits + fraction_bits;
    const int bias = (1 << (exponent_bits - 1)) - 1;
    const Word unit = Word{1} << fraction_bits;
    const Word sign = unit << exponent_bits;
    if (infinities == Infinities::no)
      return {name, width, fraction_bits + 1, sign, bias + 1, 1 - bias, unit, sign - 1, sign - 1};
    return {name, width, fraction_bits + 1, sign, bias, 1 - bias, unit, sign - unit, sign - unit + 1};
  }

  // Every pattern is a number, and takes the low bits of a byte. A byte with any other bit set reads as a
  // NaN, so that an output which was never written shows.
  ASSAY_HOST_DEVICE static constexpr FormatIn only_numbers(const char* name, int exponent_bits,
                                                           int fraction_bits) {
    FormatIn format = floating(name, exponent_bits, fraction_bits, Infinities::no);
    format.width = 8;
    format.infinity = format.first_nan = format.sign;
    return format;
  }

  // A byte that is only an exponent. It has no sign and no zero, and all ones is its NaN.
  ASSAY_HOST_DEVICE static constexpr FormatIn powers_of_two(const char* name) {
    return {name, 8, 1, 0, 127, -127, 1, 0xff, 0xff};
  }

  template <class Other>
  ASSAY_HOST_DEVICE constexpr FormatIn<Other> in() const {
    return {name,
            width,
            digits,
            static_cast<Other>(sign),
            max_exponent,
            min_exponent,
            static_cast<Other>(smallest_normal),
            static_cast<Other>(infinity),
            static_cast<Other>(first_nan)};
  }

  ASSAY_HOST_DEVICE constexpr bool operator==(const FormatIn& other) const {
    return width == other.width && digits == other.digits && infinity == other.infinity;
  }

  ASSAY_HOST_DEVICE constexpr std::size_t bytes() const { return static_cast<std::size_t>(width) / 8; }
  ASSAY_HOST_DEVICE constexpr bool is_integer() const { return infinity == 0; }
  ASSAY_HOST_DEVICE constexpr bool has_infinities() const { return infinity < first_nan; }
  ASSAY_HOST_DEVICE bool is_negative(Word bits) const { return (bits & sign) != 0; }

  template <class Index>
  ASSAY_HOST_DEVICE Bits load(const void* array, Index i) const {
    if (width == 32) return static_cast<const std::uint32_t*>(array)[i];
    if (width == 64) return static_cast<const std::uint64_t*>(array)[i];
    if (width == 16) return static_cast<const std::uint16_t*>(array)[i];
    return static_cast<const std::uint8_t*>(array)[i];
  }

  ASSAY_HOST_DEVICE void store(void* array, std::size_t i, Bits bits) const {
    if (width == 64) static_cast<std::uint64_t*>(array)[i] = bits;
    if (width == 32) static_cast<std::uint32_t*>(array)[i] = static_cast<std::uint32_t>(bits);
    if (width == 16) static_cast<std::uint16_t*>(array)[i] = static_cast<std::uint16_t>(bits);
    if (width == 8) static_cast<std::uint8_t*>(array)[i] = static_cast<std::uint8_t>(bits);
  }

  // The remaining members are only for floating-point formats.

  ASSAY_HOST_DEVICE constexpr bool has_nan() const { return first_nan != sign; }
  ASSAY_HOST_DEVICE constexpr bool has_zero() const { return sign != 0; }
  ASSAY_HOST_DEVICE int bias() const { return (has_zero() ? 1 : 0) - min_exponent; }
  ASSAY_HOST_DEVICE Word nan() const { return sign > first_nan ? sign - 1 : 0xff; }
  ASSAY_HOST_DEVICE Word one() const { return bias() * smallest_normal; }
  ASSAY_HOST_DEVICE Word largest() const { return infinity - 1; }
  ASSAY_HOST_DEVICE Word magnitude(Word bits) const { return bits & ~sign; }
  ASSAY_HOST_DEVICE bool is_finite(Word bits) const { return magnitude(bits) < infinity; }
  ASSAY_HOST_DEVICE bool is_nan(Word bits) const { return magnitude(bits) >= first_nan; }
  ASSAY_HOST_DEVICE bool is_subnormal(Word bits) const { return magnitude(bits) - 1 < smallest_normal - 1; }
  ASSAY_HOST_DEVICE Word flushed(Word bits) const { return is_subnormal(bits) ? bits & sign : bits; }
  // Returns the sign and the exponent field as one number.
  ASSAY_HOST_DEVICE std::uint32_t binade_of(Word bits) const {
    return static_cast<std::uint32_t>(bits >> (digits - 1));
  }

  // An ordinal is a number's place in the order -NaN, -inf ... -0, +0 ... +inf, +NaN.
  ASSAY_HOST_DEVICE Word ordinal_of(Word bits) const {
    return is_negative(bits) ? bits ^ last_ordinal() : bits | sign;
  }
  ASSAY_HOST_DEVICE Word bits_at(Word ordinal) const {
    return ordinal >= sign ? ordinal ^ sign : ordinal ^ last_ordinal();
  }
  ASSAY_HOST_DEVICE Word last_ordinal() const { return has_zero() ? sign | (sign - 1) : nan(); }

  ASSAY_HOST_DEVICE double decode(Word bits) const {
    if (sizeof(Word) == sizeof(double) && width == 64) return gpu::bit_cast<double>(Bits{bits});
    if (width == 32) return gpu::bit_cast<float>(static_cast<std::uint32_t>(bits));
    if (width == 8 && is_nan(bits)) return NAN;
    if (!has_zero()) return power_of_two(static_cast<int>(bits) + min_exponent);
    // Once the fraction is where a double has it, only the exponent's bias is left to correct.
    const Bits spread = Bits{magnitude(bits)} << (53 - digits);
    const double size = is_finite(bits) ? gpu::bit_cast<double>(spread) * power_of_two(1022 + min_exponent)
                                        : gpu::bit_cast<double>(spread | Bits{0x7ff} << 52U);
    return is_negative(bits) ? -size : size;
  }

  // Rounds to the nearest number, with ties to even. An overflow gives the infinity, or else the NaN, or else
  // the largest number. Without a zero, a tie goes up and a value that is not positive gives the NaN.
  ASSAY_HOST_DEVICE Word encode(double value) const {
    if (width == 64) return static_cast<Word>(gpu::bit_cast<Bits>(value));
    if (value != value || (!has_zero() && value <= 0)) return nan();
    const Word overflow = has_nan() ? infinity : largest();
    const Word own_sign = gpu::bit_cast<std::int64_t>(value) < 0 ? sign : 0;
    const int own_exponent = static_cast<int>(gpu::bit_cast<Bits>(fabs(value)) >> 52U) - 1023;
    if (own_exponent > max_exponent) return own_sign | overflow;
    const int exponent = own_exponent < min_exponent ? min_exponent : own_exponent;
    // Adding 2^52 rounds to a whole number and leaves it in the low bits, far quicker than a conversion.
    const double shifted = fabs(value) * power_of_two(digits - 1 - exponent) + 0x1p52;
    Word size = static_cast<Word>(exponent - min_exponent) * smallest_normal +
                static_cast<std::uint32_t>(gpu::bit_cast<Bits>(shifted));
    if (!has_zero() && size > 0) --size;
    return own_sign | (size < infinity ? size : overflow);
  }

  // Returns the least number that is not below a finite value.
  ASSAY_HOST_DEVICE Word encode_upward(double value) const {
    if (!has_zero() && value <= 0) return 0;
    const Word nearest = encode(value);
    if (decode(nearest) >= value) return nearest;
    if (value > 0 && nearest == largest() && !has_nan()) return nan();
    return value > 0 ? nearest + 1 : nearest - 1;
  }
};

using Format = FormatIn<Bits>;

// The table. A floating-point row gives the bits of the exponent and of the fraction. An Element without a
// row fails to compile.
ASSAY_HOST_DEVICE constexpr Format format_of(Element type) {
  // clang-format off
  switch (type) {
    case Element::i8:   return Format::integer("i8",   8, true);
    case Element::i16:  return Format::integer("i16", 16, true);
    case Element::i32:  return Format::integer("i32", 32, true);
    case Element::i64:  return Format::integer("i64", 64, true);
    case Element::u8:   return Format::integer("u8",   8, false);
    case Element::u16:  return Format::integer("u16", 16, false);
    case Element::u32:  return Format::integer("u32", 32, false);
    case Element::u64:  return Format::integer("u64", 64, false);
    case Element::f16:  return Format::floating("f16",   5, 10, Infinities::yes);
    case Element::bf16: return Format::floating("bf16",  8,  7, Infinities::yes);
    case Element::f32:  return Format::floating("f32",   8, 23, Infinities::yes);
    case Element::f64:  return Format::floating("f64",  11, 52, Infinities::yes);
    case Element::tf32: return Format::floating("tf32",  8, 23, Infinities::yes);  // stored as a float
    case Element::e4m3: return Format::floating("e4m3",  4,  3, Infinities::no);
    case Element::e5m2: return Format::floating("e5m2",  5,  2, Infinities::yes);
    case Element::e2m1: return Format::only_numbers("e2m1", 2, 1);
    case Element::e8m0: return Format::powers_of_two("e8m0");
    case Element::opaque: break;
  }
  // clang-format on
  return Format::integer("opaque", 8, false);  // plain bytes
}

// Whether the members of Format can handle it. Formats that pack several numbers into a byte need more code.
constexpr bool is_supported(const Format& format) {
  if (format.width == 8 || format.width == 16) return true;
  if (format.is_integer()) return format.width == 32 || format.width == 64;
  return format == format_of(Element::f32) || format == format_of(Element::f64);
}

}  // namespace assay

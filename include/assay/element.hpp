#pragma once

#include <cstdint>
#include <type_traits>

// Declared here so that only files which use these types pay for their slow headers.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
struct __half;
struct __nv_bfloat16;
struct __hip_bfloat16;
struct hip_bfloat16;
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace assay {

// The number types that Assay can seed and compare. Any other trivially copyable type is `opaque`.
enum class Element : std::uint8_t { i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f64, opaque };

template <class T>
constexpr Element element_of() {
  if constexpr (std::is_same_v<T, float>) {
    return Element::f32;
  } else if constexpr (std::is_same_v<T, double>) {
    return Element::f64;
  } else if constexpr (std::is_same_v<T, __half>) {
    return Element::f16;
  } else if constexpr (std::is_same_v<T, __nv_bfloat16> || std::is_same_v<T, __hip_bfloat16> ||
                       std::is_same_v<T, hip_bfloat16>) {
    return Element::bf16;
  } else if constexpr (!std::is_integral_v<T> || sizeof(T) > 8) {
    return Element::opaque;
  } else if constexpr (sizeof(T) == 1) {
    return std::is_signed_v<T> ? Element::i8 : Element::u8;
  } else if constexpr (sizeof(T) == 2) {
    return std::is_signed_v<T> ? Element::i16 : Element::u16;
  } else if constexpr (sizeof(T) == 4) {
    return std::is_signed_v<T> ? Element::i32 : Element::u32;
  } else {
    return std::is_signed_v<T> ? Element::i64 : Element::u64;
  }
}

// "f32", "bf16", "u8" ...
const char* to_string(Element element);

}  // namespace assay

#pragma once

#include <cstdint>
#include <type_traits>

// The vendors' small types are only declared, because their headers are slow to compile.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
struct __half;
struct __nv_bfloat16;
struct __hip_bfloat16;
struct hip_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;
struct __nv_fp8_e8m0;
struct __nv_fp4_e2m1;
struct __hip_fp8_e4m3;
struct __hip_fp8_e5m2;
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace assay {

// The number types that Assay knows. Any other trivially copyable type is `opaque`, which it can neither seed
// nor compare. `tf32` is an operand of tensor cores, and no buffer has that type. An `e2m1` takes a whole
// byte.
enum class Element : std::uint8_t {
  i8,
  i16,
  i32,
  i64,
  u8,
  u16,
  u32,
  u64,
  f16,
  bf16,
  f32,
  f64,
  tf32,
  e4m3,
  e5m2,
  e2m1,
  e8m0,
  opaque
};

// Returns the Element for a C++ type.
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
  } else if constexpr (std::is_same_v<T, __nv_fp8_e4m3> || std::is_same_v<T, __hip_fp8_e4m3>) {
    return Element::e4m3;
  } else if constexpr (std::is_same_v<T, __nv_fp8_e5m2> || std::is_same_v<T, __hip_fp8_e5m2>) {
    return Element::e5m2;
  } else if constexpr (std::is_same_v<T, __nv_fp4_e2m1>) {
    return Element::e2m1;
  } else if constexpr (std::is_same_v<T, __nv_fp8_e8m0>) {
    return Element::e8m0;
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

// Returns the name of the type, such as "f32", "bf16" or "u8".
const char* to_string(Element element);

}  // namespace assay

#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "assay/device_info.hpp"
#include "assay/value.hpp"

namespace assay::suite {

// What tensor cores multiply. `fp8` is E4M3.
enum class MatrixType : std::uint8_t { tf32, f16, bf16, fp8, i8 };

// What they add the products up in.
template <MatrixType Type>
using SumOf = std::conditional_t<Type == MatrixType::i8, std::int32_t, float>;

constexpr int bytes_of(MatrixType type) {
  if (type == MatrixType::tf32) return 4;
  return type == MatrixType::f16 || type == MatrixType::bf16 ? 2 : 1;
}

// For an axis, in the order of the enumeration.
inline std::vector<Value> matrix_type_names() { return {"tf32", "f16", "bf16", "fp8", "i8"}; }

// `name` is one of those.
inline MatrixType matrix_type_named(const std::string& name) {
  const std::vector<Value> names = matrix_type_names();
  return static_cast<MatrixType>(std::find(names.begin(), names.end(), Value(name)) - names.begin());
}

// Dense TFLOP/s at the highest clock. 0 where the architecture does not tell: gaming cards have lower limits
// than workstation cards with the same chip.
inline double tensor_peak(const DeviceInfo& device, MatrixType type) {
  // Its three types run at one rate.
  if (device.architecture == "gfx90a") return 1024.0 * device.multiprocessors * device.clock_mhz / 1e6;
  double f16_flops_a_clock = 0;  // on one multiprocessor
  if (device.architecture == "sm_80") f16_flops_a_clock = 2048;
  if (device.architecture == "sm_90") f16_flops_a_clock = 4096;
  return f16_flops_a_clock * 2 / bytes_of(type) * device.multiprocessors * device.clock_mhz / 1e6;
}

}  // namespace assay::suite

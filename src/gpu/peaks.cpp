#include "gpu/peaks.hpp"

#include <array>
#include <string_view>

namespace assay::gpu {
namespace {

struct Architecture {
  std::string_view name;
  int memory_transfers_per_clock;  // of the clock that the runtime reports
  int f16, bf16, f32, f64, i32;    // multiply-adds a clock on one multiprocessor
};

// 0 where the figure is not known, or differs between cards of one architecture.
// clang-format off
constexpr std::array<Architecture, 10> architectures = {{
    // name    memory  f16  bf16  f32  f64  i32
    {"sm_70",  2,      128,    0,  64,  32,  64},
    {"sm_75",  2,      128,    0,  64,   2,  64},
    {"sm_80",  2,      256,  128,  64,  32,  64},
    {"sm_86",  2,      128,    0, 128,   2,  64},
    {"sm_89",  2,      128,    0, 128,   2,  64},
    {"sm_90",  2,      256,  256, 128,  64,  64},
    {"sm_100", 2,        0,    0, 128,  64,   0},
    {"sm_120", 2,        0,    0, 128,   2,   0},
    {"gfx90a", 2,      128,    0, 128,  64,   0},  // f32 by packed instructions
    {"gfx1030", 16,    256,    0, 128,   8,   0},  // HIP counts pairs of compute units
}};
// clang-format on

}  // namespace

Peaks peaks_of(const DeviceInfo& device, int memory_bus_bits) {
  for (const auto& known : architectures) {
    if (known.name != device.architecture) continue;
    const double tflops = 2 * device.multiprocessors * device.clock_mhz / 1e6;
    const double bandwidth =
        known.memory_transfers_per_clock * device.memory_clock_mhz * memory_bus_bits / 8 / 1e3;
    return {bandwidth,          known.f16 * tflops, known.bf16 * tflops,
            known.f32 * tflops, known.f64 * tflops, known.i32 * tflops};
  }
  return {};
}

}  // namespace assay::gpu

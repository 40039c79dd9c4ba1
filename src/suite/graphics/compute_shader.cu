// The measured roofline. A shader reads a value, grows it step by step and writes it back, with more
// arithmetic for each byte from case to case. The first case finds the DRAM's roof and the last the FP32
// roof, so those two tune the launch shapes.
#include <algorithm>
#include <cmath>

#include "assay/assay.hpp"
#include "assay/record.hpp"
#include "suite/common/caches.hpp"
#include "suite/common/growth.cuh"
#include "suite/common/packet.cuh"
#include "suite/config.hpp"

namespace assay::suite {
namespace {

using gpu::thread_count;
using gpu::thread_index;

// Intensity is operations a byte: a step is two, and a value moves eight bytes.
constexpr int steps_at_unit_intensity = 4;
constexpr int least_steps = 1;
constexpr int most_steps = 1024;
// Past this, the arrays shrink as the steps grow, to keep a call short.
constexpr int most_steps_at_full_size = 128;
constexpr int most_unrolled = 128;
constexpr int block_size = 256;

template <int Steps>
__global__ void shade(const Packet<float>* __restrict__ source, Packet<float>* __restrict__ target,
                      std::size_t count) {
  constexpr int unrolled = Steps < most_unrolled ? Steps : most_unrolled;
  for (std::size_t i = thread_index(); i < count; i += thread_count()) {
    Packet<float> packet = source[i];
#pragma unroll 1
    for (int done = 0; done < Steps; done += unrolled) {
#pragma unroll
      for (int step = 0; step < unrolled; ++step) {
        for (float& x : packet.lanes) x = grown(x, growth_rate<float>(Steps));
      }
    }
    target[i] = packet;
  }
}

__global__ void reference_shade(const float* source, float* target, std::size_t size, int steps, float rate) {
  for (std::size_t i = thread_index(); i < size; i += thread_count()) {
    float x = source[i];
    for (int step = 0; step < steps; ++step) x = grown(x, rate);
    target[i] = x;
  }
}

template <int Steps>
void measure_steps(Case& c) {
  const std::size_t bytes = config().memory_bytes > 0
                                ? config().memory_bytes
                                : streamed_bytes(c.device()) / std::max(1, Steps / most_steps_at_full_size);
  const std::size_t count = bytes / sizeof(Packet<float>);
  const auto source = growth_starts<float>(c, count * Packet<float>::size);
  const auto target = c.output<float>(source.size());
  const auto expected = c.scratch<float>(source.size());
  launch_plainly(c, reference_shade, source.data(), expected.data(), source.size(), Steps,
                 growth_rate<float>(Steps));
  c.expect(target, expected);
  c.flops(2.0 * Steps * static_cast<double>(source.size()), c.device().peaks.f32);
  c.trials(5);
  if constexpr (Steps == least_steps || Steps == most_steps) {
    tune_kernel(c, count, shade<Steps>, packets(source.data()), packets(target.data()), count);
  } else {
    const auto blocks = static_cast<unsigned>(gpu::divide_up<std::size_t>(count, block_size));
    c.measure([&] {
      shade<Steps>
          <<<blocks, block_size, 0, c.stream()>>>(packets(source.data()), packets(target.data()), count);
    });
  }
}

template <int... Steps>
void measure_one_of(Case& c, long steps) {
  ((steps == Steps ? measure_steps<Steps>(c) : void()), ...);
}

void compute_shader(Case& c) {
  measure_one_of<least_steps, 4, 16, 64, 256, most_steps>(
      c, std::lround(c.get<double>("intensity") * steps_at_unit_intensity));
}

ASSAY_BENCH(compute_shader)
    .name("ComputeShader")
    .order(5)
    .weight(0.5)
    .choices("intensity", {0.25, 1.0, 4.0, 16.0, 64.0, 256.0})
    .plot({PlotSpec::Type::roofline});

}  // namespace
}  // namespace assay::suite

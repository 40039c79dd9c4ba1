// What the benchmarks of Hopper's own units need of the card and of the build.
#pragma once

#include <string>

#include "assay/case.hpp"
#include "gpu/kernel.cuh"

#if !ASSAY_HIP && CUDART_VERSION >= 12000
#define ASSAY_BUILDS_HOPPER_CODE 1
#include "gpu/cuda/tensor_instructions.cuh"
#include "suite/common/hopper.cuh"
#else
#define ASSAY_BUILDS_HOPPER_CODE 0
#endif

namespace assay::suite {

#if ASSAY_BUILDS_HOPPER_CODE

// Whether this pass of the compiler has the TMA and clusters. Without them, such a kernel is left empty.
constexpr bool compiling_for_hopper = tensor::architecture >= 90;

// Skips the case unless this kernel can use the feature.
template <class Kernel>
void require_hopper(Case& c, Kernel* kernel, const std::string& feature) {
  if (gpu::major_capability(c.device()) < 9) c.skip("cards before Hopper have no " + feature);
  if (gpu::compiled_architecture(kernel) < 90) c.skip("it needs code built for sm_90 or later");
}

#else

[[noreturn]] inline void skip_for_this_build(Case& c) {
  c.skip(GPU_EITHER("it needs a build with CUDA 12 or later", "it needs NVIDIA's Hopper"));
}

#endif

}  // namespace assay::suite

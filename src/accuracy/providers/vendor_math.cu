// cuda-math, or hip-math in a HIP build.
#include <array>
#include <string>

#include "accuracy/gpu_kernels.cuh"
#include "accuracy/providers.hpp"
#include "accuracy/providers/vendor_functions.cuh"
#include "accuracy/references.hpp"

namespace assay::accuracy {
namespace {

std::unique_ptr<Subject> open(const Function& function, gpu::Device* device) {
#define ASSAY_KERNELS_OF(name, reference, exact, opencl, cuda) \
  gpu_kernels<vendor::name##_row, references::name##_row>(),
  const std::array kernels = {ASSAY_FUNCTION_TABLE(ASSAY_KERNELS_OF)};
#undef ASSAY_KERNELS_OF
  return make_gpu_subject(*device, kernels.at(function.row));
}

// The library is compiled into the kernels, so its version is the toolkit's and not the driver's.
std::string version() {
  const int major = GPU_EITHER(CUDART_VERSION / 1000, HIP_VERSION_MAJOR);
  const int minor = GPU_EITHER(CUDART_VERSION % 1000 / 10, HIP_VERSION_MINOR);
  return GPU_EITHER("CUDA ", "HIP ") + std::to_string(major) + "." + std::to_string(minor);
}

[[maybe_unused]] const bool implemented = implement_provider(GPU_NAME() "-math", version, open);

}  // namespace
}  // namespace assay::accuracy

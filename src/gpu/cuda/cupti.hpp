#pragma once

#include <cuda_runtime_api.h>

#include "base/os/places.hpp"
#include "gpu/cuda/toolkit.hpp"

namespace assay::gpu {

// A process can hold only one CUPTI. Asking by major version finds any copy that PyTorch has loaded. Throws
// Unavailable.
inline os::Library open_cupti() {
#if CUDART_VERSION >= 12000
  return open_toolkit_library(os::library_file("cupti", CUDART_VERSION / 1000));
#else
  return open_toolkit_library(os::library_file("cupti", "11.8"));
#endif
}

}  // namespace assay::gpu

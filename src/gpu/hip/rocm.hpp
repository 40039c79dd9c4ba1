#pragma once

#include <string>

#include "gpu/required.hpp"

namespace assay::gpu {

// Loads a library of ROCm, such as "librocsparse.so.0": the copy that the process or the system's loader has,
// or else that of ROCM_PATH or /opt/rocm. Throws Unavailable.
os::Library open_rocm_library(const std::string& file_name);

}  // namespace assay::gpu

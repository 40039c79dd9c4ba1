#pragma once

#include <string>

#include "gpu/required.hpp"

namespace assay::gpu {

// Loads a library of the CUDA toolkit, such as "libcublas.so.13": the copy that the process or the system's
// loader has, or else that of CUDA_HOME or of the toolkit that Assay was built with. Throws Unavailable.
os::Library open_toolkit_library(const std::string& file_name);

}  // namespace assay::gpu

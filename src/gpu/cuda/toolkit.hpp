#pragma once

#include <string>

#include "gpu/device.hpp"
#include "os/library.hpp"

namespace assay::gpu {

// Loads a library of the CUDA toolkit, such as "libcublas.so.13": the copy that the process or the system's
// loader has, or else that of CUDA_HOME or of the toolkit that Assay was built with. Throws Unavailable.
os::Library open_toolkit_library(const std::string& file_name);

template <class Function>
Function* required(Function* function, const char* name) {
  if (function == nullptr) throw Unavailable(std::string("the installed library has no ") + name);
  return function;
}

}  // namespace assay::gpu

// A function of `library`. Throws Unavailable.
#define ASSAY_REQUIRE(library, function) ::assay::gpu::required(ASSAY_FIND(library, function), #function)

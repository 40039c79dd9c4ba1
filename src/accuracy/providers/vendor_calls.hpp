// The parts of the GPU vendor's library that are compiled in files of their own. Each throws gpu::Unavailable
// for a function that it lacks.
#pragma once

#include <string>

#include "accuracy/catalog/functions.hpp"
#include "accuracy/judge/reference.hpp"

namespace assay::accuracy::vendor {

std::string version();

// Returns the call of an f16 or bf16 function, which may be an intrinsic.
GpuCall half_call(const Function& function);
// Returns the call of a float or double intrinsic or of a cast, compiled with the default flags.
GpuCall intrinsic_call(const Function& function);

}  // namespace assay::accuracy::vendor

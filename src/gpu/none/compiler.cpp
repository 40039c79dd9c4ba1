#include "gpu/compiler.hpp"

#include "gpu/device.hpp"

namespace assay::gpu {

Compiled compile(const Compilation& /*compilation*/) { return {"", compiler_version()}; }

std::string compiler_version() { throw Unavailable("built without a run-time compiler for the GPU"); }

}  // namespace assay::gpu

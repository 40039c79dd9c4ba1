#include "gpu/module.hpp"

#include "gpu/device.hpp"

namespace assay::gpu {

Module::Module(const std::string& /*image*/) { throw Unavailable("built without GPU support"); }

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it is not static in the other back ends
LoadedKernel Module::kernel(const std::string& /*name*/) const {
  throw Unavailable("built without GPU support");
}

}  // namespace assay::gpu

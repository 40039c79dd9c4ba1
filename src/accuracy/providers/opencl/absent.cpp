// Stands in for runtime.cpp in a build that did not find OpenCL's headers.
#include "accuracy/providers/opencl/runtime.hpp"
#include "gpu/device.hpp"

namespace assay::accuracy::opencl {

constexpr const char* reason = "Assay was built without CL/cl.h, which is in Debian's opencl-c-headers";

std::vector<Device> list_devices() { throw gpu::Unavailable(reason); }
std::unique_ptr<Queue> open_queue(const Device& /*device*/) { throw gpu::Unavailable(reason); }

}  // namespace assay::accuracy::opencl

// Stands in under HIP, and where CUPTI's header was missing at build time.
#include "gpu/runtime/trace.hpp"

namespace assay::gpu {

std::unique_ptr<Trace> start_trace(const DeviceInfo& device, Stream /*stream*/) {
  throw Unavailable(device.backend == "hip" ? "HIP has no activity trace" : "built without cupti.h");
}

}  // namespace assay::gpu

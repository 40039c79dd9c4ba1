// Stands in under HIP, and where CUPTI's header was missing or too old at build time.
#include "gpu/device.hpp"

namespace assay::gpu {

std::unique_ptr<Trace> start_trace(const DeviceInfo& device, Stream /*stream*/,
                                   const PauseThreads& /*pause*/) {
  throw Unavailable(device.backend == "hip" ? "HIP has no activity trace"
                                            : "built without the cupti.h of CUDA 11.8 or later");
}

}  // namespace assay::gpu

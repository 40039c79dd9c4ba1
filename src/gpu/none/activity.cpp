// Stands in under HIP, and where NVML's header was missing at build time.
#include "gpu/counters.hpp"
#include "gpu/device.hpp"

namespace assay::gpu {

Params read_activity(const DeviceInfo& /*device*/, const std::function<void(double)>& /*load*/) {
  throw Unavailable("Assay was built without nvml.h");
}

}  // namespace assay::gpu

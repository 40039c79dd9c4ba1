// Stands in under HIP, and where NVML's header was missing at build time.
#include "gpu/links.hpp"

#include "gpu/device.hpp"

namespace assay::gpu {

Links read_links(const DeviceInfo& device) {
  throw Unavailable(device.backend == "hip" ? "only NVIDIA's cards report their links" : "built without nvml.h");
}

}  // namespace assay::gpu

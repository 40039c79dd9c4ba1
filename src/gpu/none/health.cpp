// Stands in where there is no NVML.
#include "gpu/health.hpp"

#include "gpu/tenants.hpp"

namespace assay::gpu {

Health read_health(const DeviceInfo& device) {
  Health health;
  health.problem =
      device.backend == "hip" ? "Assay reads these only on NVIDIA cards" : "built without nvml.h";
  return health;
}

bool is_taken(const DeviceInfo& /*device*/) { return false; }

std::optional<double> read_memory_celsius(const DeviceInfo& /*device*/) { return std::nullopt; }

}  // namespace assay::gpu

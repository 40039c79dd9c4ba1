// Stands in where the sensor library's header was missing at build time.
#include "gpu/sensors.hpp"

#include "gpu/device.hpp"

namespace assay::gpu {

std::unique_ptr<Sensors> open_sensors(const DeviceInfo& device) {
  throw Unavailable(device.backend == "hip" ? "built without rocm_smi.h" : "built without nvml.h");
}

}  // namespace assay::gpu

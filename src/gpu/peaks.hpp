#pragma once

#include "assay/device_info.hpp"

namespace assay::gpu {

// From the card's architecture, size and clocks. An unknown architecture has none.
Peaks peaks_of(const DeviceInfo& device, int memory_bus_bits);

}  // namespace assay::gpu

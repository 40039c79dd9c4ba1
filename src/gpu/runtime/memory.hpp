#pragma once

#include <memory>

#include "gpu/device.hpp"

namespace assay::gpu {

// Of the current device.
std::unique_ptr<Memory> make_memory(const DeviceInfo& device, Stream stream);

}  // namespace assay::gpu

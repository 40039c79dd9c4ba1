#pragma once

#include <memory>
#include <optional>

#include "gpu/device.hpp"

namespace assay::fake {

std::unique_ptr<gpu::Memory> make_memory();
std::unique_ptr<gpu::Device> make_device(DeviceInfo info, std::optional<Stream> stream);

}  // namespace assay::fake

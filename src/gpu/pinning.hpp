#pragma once

#include <cstddef>
#include <memory>

namespace assay::gpu {

// Lets the current device copy from and to this host memory at full speed, until the result is destroyed. It
// is null if the runtime refuses, and copies are then only slower.
std::shared_ptr<void> pin(void* address, std::size_t bytes);

}  // namespace assay::gpu

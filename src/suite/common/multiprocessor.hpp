#pragma once

#include "assay/device_info.hpp"

namespace assay::suite {

// On AMD's cards with 32-wide wavefronts, what HIP calls a multiprocessor is a pair of compute units, each
// with shared memory of its own.
inline int shared_memories_a_multiprocessor(const DeviceInfo& device) {
  return device.backend == "hip" && device.warp_size == 32 ? 2 : 1;
}

}  // namespace assay::suite

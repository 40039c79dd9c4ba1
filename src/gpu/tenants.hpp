// Whether other processes leave a card free to be tested.
#pragma once

#include <algorithm>
#include <cstdint>

#include "assay/device_info.hpp"

namespace assay::gpu {

// Returns whether so much memory is in use that a test may find too little.
inline bool is_filled(std::uint64_t free_bytes, std::uint64_t all_bytes) {
  return free_bytes < std::min(all_bytes / 2, std::uint64_t{8} << 30U);
}

// For a card that does not open. Returns whether the driver shows that another process holds it in
// exclusive-process mode, or has filled it.
bool is_taken(const DeviceInfo& device);

}  // namespace assay::gpu

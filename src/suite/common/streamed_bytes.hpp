#pragma once

#include <algorithm>
#include <cstddef>

#include "suite/common/caches.hpp"

namespace assay::suite {

// The size of each array for a kernel that reads one and writes another. Together they are 20 times the
// last cache or more, which is enough to measure the DRAM and keeps a sweep short.
inline std::size_t streamed_bytes(const DeviceInfo& device) {
  return std::max(10 * last_cache_bytes(device), std::size_t{256} << 20U);
}

}  // namespace assay::suite

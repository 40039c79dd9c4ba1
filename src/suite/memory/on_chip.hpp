#pragma once

#include "assay/device_info.hpp"

namespace assay::suite {

constexpr int shared_banks = 32;

// In GB/s: each multiprocessor's banks deliver four bytes a clock.
inline double shared_memory_peak(const DeviceInfo& device) {
  return 4.0 * shared_banks * device.multiprocessors * device.clock_mhz / 1e3;
}

}  // namespace assay::suite

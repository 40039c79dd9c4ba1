#pragma once

#include "suite/common/multiprocessor.hpp"

namespace assay::suite {

constexpr int shared_banks = 32;

// In GB/s: each bank delivers four bytes a clock.
inline double shared_memory_peak(const DeviceInfo& device) {
  return 4.0 * shared_banks * shared_memories_a_multiprocessor(device) * device.multiprocessors *
         device.clock_mhz / 1e3;
}

}  // namespace assay::suite

// How many threads a device holds at once, and how to make it hold fewer.
#pragma once

#include <cstddef>

#include "assay/case.hpp"
#include "gpu/kernel.cuh"
#include "suite/config.hpp"

namespace assay::suite {

// The configured size, or `waves` times the threads that the device holds; rounded up to a multiple.
inline std::size_t occupancy_elements(Case& c, std::size_t waves, std::size_t multiple) {
  const DeviceInfo& device = c.device();
  const std::size_t wanted = config().occupancy_elements > 0
                                 ? config().occupancy_elements
                                 : waves * device.multiprocessors * device.max_threads_per_multiprocessor;
  return gpu::divide_up(wanted, multiple) * multiple;
}

template <class Kernel>
int blocks_per_multiprocessor(Kernel* kernel, int block, int shared_bytes = 0) {
  int blocks = 0;
  GPU_CALL(OccupancyMaxActiveBlocksPerMultiprocessor, &blocks, reinterpret_cast<const void*>(kernel), block,
           shared_bytes);
  return blocks;
}

inline void report_occupancy(Case& c, int resident_threads) {
  c.metric("occupancy", 100.0 * resident_threads / c.device().max_threads_per_multiprocessor, "%");
}

// The least dynamic shared memory at which a multiprocessor holds no more than `blocks` blocks. The kernel is
// allowed that much.
template <class Kernel>
int shared_bytes_admitting(Case& c, Kernel* kernel, int block, int blocks) {
  int enough = 0;
  GPU_CALL(DeviceGetAttribute, &enough,
           GPU_EITHER(cudaDevAttrMaxSharedMemoryPerBlockOptin, hipDeviceAttributeMaxSharedMemoryPerBlock),
           c.device().index);
#if !ASSAY_HIP
  GPU_CALL(FuncSetAttribute, reinterpret_cast<const void*>(kernel),
           cudaFuncAttributeMaxDynamicSharedMemorySize, enough);
#endif
  for (int too_little = -1; enough - too_little > 1;) {
    const int middle = (too_little + enough) / 2;
    (blocks_per_multiprocessor(kernel, block, middle) <= blocks ? enough : too_little) = middle;
  }
  return enough;
}

}  // namespace assay::suite

// Stands in under HIP, and where CUPTI's headers were missing or too old at build time.
#include "gpu/counters.hpp"

#include "gpu/device.hpp"

namespace assay::gpu {

std::vector<Params> read_counters(const DeviceInfo& /*device*/, std::size_t /*launches*/,
                                  const std::function<void()>& /*prepare*/,
                                  const std::function<void()>& /*call*/) {
  throw Unavailable("Assay was built without CUPTI's range profiler, which came with CUDA 12.6");
}

}  // namespace assay::gpu

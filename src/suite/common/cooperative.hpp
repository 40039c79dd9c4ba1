#pragma once

#include "assay/case.hpp"
#include "gpu/runtime.hpp"

namespace assay::suite {

// Skips the case where a grid cannot wait at a barrier.
inline void require_cooperative_launch(Case& c) {
  int supported = 0;
  GPU_CALL(DeviceGetAttribute, &supported,
           GPU_EITHER(cudaDevAttrCooperativeLaunch, hipDeviceAttributeCooperativeLaunch), c.device().index);
  if (supported == 0) c.skip("the device has no cooperative launch");
}

}  // namespace assay::suite

#pragma once

#include "assay/record.hpp"
#include "suite/common/drift.hpp"

namespace assay::suite {

inline Headline tensor_headline(int order, const char* label) {
  return {order, label, "flops", Subsystem::tensor_cores, false, least_share_of_tensor_work};
}

}  // namespace assay::suite

#include "gpu/pinning.hpp"

namespace assay::gpu {

std::shared_ptr<void> pin(void* /*address*/, std::size_t /*bytes*/) { return nullptr; }

}  // namespace assay::gpu

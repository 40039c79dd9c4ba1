#include "gpu/pinning.hpp"

#include "gpu/runtime.hpp"

namespace assay::gpu {

std::shared_ptr<void> pin(void* address, std::size_t bytes) {
  const auto status = GPU(HostRegister)(address, bytes, GPU(HostRegisterDefault));
  ignore(status);
  if (status != GPU(Success)) return nullptr;
  return {address, [](void* pinned) { ignore(GPU(HostUnregister)(pinned)); }};
}

}  // namespace assay::gpu

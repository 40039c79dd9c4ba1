// The back end of a build with no GPU compiler.
#include "gpu/platform.hpp"

#include <filesystem>

#include "os/library.hpp"

namespace assay::gpu {

Survey survey() {
  const bool driver = os::Library::open({"libcuda.so.1"}) || std::filesystem::exists("/dev/kfd");
  return {{}, driver ? "built without GPU support" : "no driver, and built without GPU support", driver};
}

std::unique_ptr<Device> open_device(std::optional<int> /*index*/, std::optional<Stream> /*stream*/) {
  require_device(survey(), 0);
  return nullptr;
}

}  // namespace assay::gpu

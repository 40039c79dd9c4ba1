#include "gpu/hip/rocm.hpp"

#include <filesystem>
#include <vector>

#include "os/host.hpp"

namespace assay::gpu {

os::Library open_rocm_library(const std::string& file_name) {
  std::vector<std::string> candidates = {file_name};
  for (const std::filesystem::path root : {os::environment("ROCM_PATH"), std::string("/opt/rocm")}) {
    if (!root.empty()) candidates.push_back(root / "lib" / file_name);
  }
  if (const auto library = os::Library::open(candidates)) return *library;
  throw Unavailable(file_name + " was not found: set ROCM_PATH or LD_LIBRARY_PATH");
}

}  // namespace assay::gpu

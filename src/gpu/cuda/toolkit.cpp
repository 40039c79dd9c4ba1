#include "gpu/cuda/toolkit.hpp"

#include <filesystem>
#include <vector>

#include "os/host.hpp"

namespace assay::gpu {

os::Library open_toolkit_library(const std::string& file_name) {
  std::vector<std::string> candidates = {file_name};
  for (const std::filesystem::path root :
       {os::environment("CUDA_HOME"), std::string(ASSAY_CUDA_ROOT), std::string("/usr/local/cuda")}) {
    if (root.empty()) continue;
    for (const char* folder : {"lib64", "lib", "extras/CUPTI/lib64"})
      candidates.push_back(root / folder / file_name);
  }
  if (const auto library = os::Library::open(candidates)) return *library;
  throw Unavailable(file_name + " was not found: set CUDA_HOME or LD_LIBRARY_PATH");
}

}  // namespace assay::gpu

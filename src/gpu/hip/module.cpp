#include "gpu/module.hpp"

#include "gpu/runtime.hpp"

namespace assay::gpu {

Module::Module(const std::string& image) {
  // The runtime reads the image again when a kernel is first asked for.
  const auto kept = std::make_shared<const std::string>(image);
  hipModule_t module = nullptr;
  const hipError_t status = hipModuleLoadData(&module, kept->data());
  if (status == hipErrorNoBinaryForGpu) {
    ignore(status);
    throw Unavailable("the driver cannot load this code: " + describe(status));
  }
  check(status, "hipModuleLoadData");
  handle_.reset(module, [kept](hipModule_t loaded) { ignore(hipModuleUnload(loaded)); });
}

LoadedKernel Module::kernel(const std::string& name) const {
  hipFunction_t function = nullptr;
  GPU_CALL(ModuleGetFunction, &function, static_cast<hipModule_t>(handle_.get()), name.c_str());
  return LoadedKernel([function, keeps_loaded = handle_](Stream stream, Grid grid, void** arguments) {
    GPU_CALL(ModuleLaunchKernel, function, grid.blocks, 1, 1, grid.threads_per_block, 1, 1, 0, stream,
             arguments, nullptr);
  });
}

}  // namespace assay::gpu

// The runtime cannot load a module before CUDA 12.8, so this asks the driver, which the runtime has loaded.
#include "gpu/module.hpp"

#include <cuda.h>

#include "gpu/cuda/toolkit.hpp"
#include "gpu/runtime.hpp"
#include "os/places.hpp"

namespace assay::gpu {
namespace {

os::Library open_driver() {
  if (const auto library = os::Library::open({os::cuda_driver_file()})) return *library;
  throw Unavailable("no driver: NVIDIA's is not installed");
}

struct Driver {
  os::Library library = open_driver();
  decltype(cuGetErrorString)* error_string = ASSAY_REQUIRE(library, cuGetErrorString);
  decltype(cuModuleLoadData)* load = ASSAY_REQUIRE(library, cuModuleLoadData);
  decltype(cuModuleUnload)* unload = ASSAY_REQUIRE(library, cuModuleUnload);
  decltype(cuModuleGetFunction)* find = ASSAY_REQUIRE(library, cuModuleGetFunction);
  decltype(cuLaunchKernel)* launch = ASSAY_REQUIRE(library, cuLaunchKernel);
};

const Driver& driver() {
  static const Driver loaded;
  return loaded;
}

std::string text_of(CUresult status) {
  const char* text = nullptr;
  return driver().error_string(status, &text) == CUDA_SUCCESS ? text : "error " + std::to_string(status);
}

void check_driver(CUresult status, const char* what) {
  if (status != CUDA_SUCCESS) throw Error(std::string(what) + " failed: " + text_of(status));
}

}  // namespace

Module::Module(const std::string& image) {
  const Driver& calls = driver();
  GPU_CALL(Free, nullptr);  // makes the runtime's context current
  CUmodule module = nullptr;
  const CUresult status = calls.load(&module, image.c_str());
  if (status == CUDA_ERROR_NO_BINARY_FOR_GPU || status == CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
    throw Unavailable("the driver cannot load this code: " + text_of(status));
  check_driver(status, "cuModuleLoadData");
  // A failure to unload means that the context is lost, which has been reported.
  handle_.reset(module, [](CUmodule loaded) { static_cast<void>(driver().unload(loaded)); });
}

LoadedKernel Module::kernel(const std::string& name) const {
  CUfunction function = nullptr;
  check_driver(driver().find(&function, static_cast<CUmodule>(handle_.get()), name.c_str()),
               "cuModuleGetFunction");
  return LoadedKernel([function, keeps_loaded = handle_](Stream stream, Grid grid, void** arguments) {
    check_driver(driver().launch(function, grid.blocks, 1, 1, grid.threads_per_block, 1, 1, 0, stream,
                                 arguments, nullptr),
                 "cuLaunchKernel");
  });
}

}  // namespace assay::gpu

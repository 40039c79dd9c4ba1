// CUDA and HIP behind one set of names: GPU(Stream_t) is cudaStream_t or hipStream_t, and GPU_CALL(Malloc,
// &p, n) calls cudaMalloc or hipMalloc and throws gpu::Error if it fails.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>

#include "gpu/device.hpp"

#if defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_runtime.h>
#define ASSAY_HIP 1
#define GPU(name) hip##name
#define GPU_NAME(name) "hip" #name
#define GPU_EITHER(cuda, hip) hip
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define GPU_COOPERATIVE_GROUPS_HEADER <hip/hip_cooperative_groups.h>
#else
#include <cuda_runtime.h>
#define ASSAY_HIP 0
#define GPU(name) cuda##name
#define GPU_NAME(name) "cuda" #name
#define GPU_EITHER(cuda, hip) cuda
#define GPU_COOPERATIVE_GROUPS_HEADER <cooperative_groups.h>
#endif

#define GPU_ATTRIBUTE(name) GPU_EITHER(cudaDevAttr##name, hipDeviceAttribute##name)
#define GPU_MALLOC_HOST GPU_EITHER(cudaMallocHost, hipHostMalloc)
#define GPU_FREE_HOST GPU_EITHER(cudaFreeHost, hipHostFree)
#define GPU_CALL(name, ...) ::assay::gpu::check(GPU(name)(__VA_ARGS__), GPU_NAME(name))

namespace assay::gpu {

inline std::string describe(GPU(Error_t) status) {
  return std::string(GPU(GetErrorString)(status)) + " (" + GPU(GetErrorName)(status) + ")";
}

// Clears an error during clean-up. A failure there means that the context is lost, which is reported
// elsewhere.
inline void ignore(GPU(Error_t) status) noexcept {
  if (status != GPU(Success)) static_cast<void>(GPU(GetLastError)());
}

inline void check(GPU(Error_t) status, const char* what) {
  if (status == GPU(Success)) return;
  ignore(status);  // or the next launch would be blamed for it
  throw Error(std::string(what) + " failed: " + describe(status));
}

inline void check_launch() { check(GPU(GetLastError)(), "a launch"); }

// Returns how many blocks of this size the whole device holds at once.
template <class Kernel>
int resident_blocks(Kernel* kernel, int block, const DeviceInfo& device, std::size_t shared_bytes = 0) {
  int blocks = 0;
  GPU_CALL(OccupancyMaxActiveBlocksPerMultiprocessor, &blocks, reinterpret_cast<const void*>(kernel), block,
           shared_bytes);
  return blocks * device.multiprocessors;
}

inline int attribute(GPU_EITHER(cudaDeviceAttr, hipDeviceAttribute_t) which, const DeviceInfo& device) {
  int value = 0;
  GPU_CALL(DeviceGetAttribute, &value, which, device.index);
  return value;
}

inline int most_shared_bytes_a_block(const DeviceInfo& device) {
  return attribute(
      GPU_EITHER(cudaDevAttrMaxSharedMemoryPerBlockOptin, hipDeviceAttributeMaxSharedMemoryPerBlock), device);
}

#if ASSAY_HIP
inline bool has_textures(const DeviceInfo& device) {
  return attribute(hipDeviceAttributeImageSupport, device) != 0;
}

// Without XNACK a kernel on AMD's cards cannot wait for a page, and reads it where it lies on the host.
inline bool replays_page_faults(const DeviceInfo& device) {
  hipDeviceProp_t properties{};
  GPU_CALL(GetDeviceProperties, &properties, device.index);
  return std::string(properties.gcnArchName).find("xnack+") != std::string::npos;
}

inline void allow_shared_bytes(const void* /*kernel*/, int /*bytes*/) {}
inline void require_exact_trilinear(hipTextureDesc& /*sampling*/) {}
#else
inline bool has_textures(const DeviceInfo& /*device*/) { return true; }
inline bool replays_page_faults(const DeviceInfo& /*device*/) { return true; }

// CUDA gives a kernel more than 48 KiB of dynamic shared memory only on request.
inline void allow_shared_bytes(const void* kernel, int bytes) {
  GPU_CALL(FuncSetAttribute, kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
}

inline void require_exact_trilinear(cudaTextureDesc& sampling) { sampling.disableTrilinearOptimization = 1; }

// Returns the first number of the card's compute capability, such as 8 for Ampere and Ada.
inline int major_capability(const DeviceInfo& device) {
  return attribute(cudaDevAttrComputeCapabilityMajor, device);
}
#endif

// Moves managed memory to a device, or to the host if `device` is GPU(CpuDeviceId).
inline void prefetch(const void* managed, std::size_t bytes, int device, GPU(Stream_t) stream) {
#if !ASSAY_HIP && CUDART_VERSION >= 13000
  const cudaMemLocation place{device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice,
                              std::max(device, 0)};
  GPU_CALL(MemPrefetchAsync, managed, bytes, place, 0, stream);
#else
  GPU_CALL(MemPrefetchAsync, managed, bytes, device, stream);
#endif
}

// Gives an executable graph the arguments of another graph of the same shape.
inline void update_graph(GPU(GraphExec_t) executable, GPU(Graph_t) graph) {
#if ASSAY_HIP || CUDART_VERSION < 12000
  GPU(GraphNode_t) culprit = nullptr;
  GPU(GraphExecUpdateResult) result{};
  GPU_CALL(GraphExecUpdate, executable, graph, &culprit, &result);
#else
  cudaGraphExecUpdateResultInfo result{};
  GPU_CALL(GraphExecUpdate, executable, graph, &result);
#endif
}

// Returns the CUDA architecture that a kernel was compiled for, such as 80. It can be older than the card.
template <class Kernel>
int compiled_architecture(Kernel* kernel) {
  GPU(FuncAttributes) attributes{};
  GPU_CALL(FuncGetAttributes, &attributes, reinterpret_cast<const void*>(kernel));
  return attributes.ptxVersion;
}

}  // namespace assay::gpu

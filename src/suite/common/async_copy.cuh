// Copies from global to shared memory that pass through no register. Before sm_80 and on HIP, they are
// ordinary copies that have ended when the call returns.
#pragma once

#include "gpu/kernel.cuh"

namespace assay::suite {

// Starts to copy 16 aligned bytes.
__device__ inline void start_copy(void* shared, const void* global) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                   static_cast<unsigned>(__cvta_generic_to_shared(shared))),
               "l"(global)
               : "memory");
#else
  *static_cast<uint4*>(shared) = *static_cast<const uint4*>(global);
#endif
}

// Makes a group of the copies that this thread has started since the last group.
__device__ inline void end_copy_group() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits for all but the latest `Pending` of this thread's groups.
template <int Pending>
__device__ void wait_for_copy_groups() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

}  // namespace assay::suite

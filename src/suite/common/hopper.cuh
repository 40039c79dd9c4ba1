// Hopper's means for feeding its tensor cores: the tensor memory accelerator (TMA), which copies tiles of a
// matrix by itself; barriers in shared memory, which count its bytes; and clusters of blocks. They need CUDA
// 12, and code built for sm_90.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpu/kernel.cuh"
#include "gpu/runtime/driver.hpp"

#define ASSAY_HAS_TMA (CUDART_VERSION >= 12000)
#if ASSAY_HAS_TMA

namespace assay::suite::hopper {

// A box is what one copy moves: 64 columns of 16-bit elements, and as many rows as its map says.
constexpr int box_columns = 64;

// Describes a row-major matrix of 16-bit elements to the TMA. In shared memory, a box is a swizzled panel.
inline CUtensorMap map_of(const void* matrix, std::size_t rows, std::size_t columns, unsigned box_rows) {
  const cuuint64_t sizes[] = {columns, rows};
  const cuuint64_t row_bytes = 2 * columns;
  const cuuint32_t box[] = {box_columns, box_rows};
  const cuuint32_t steps[] = {1, 1};
  CUtensorMap map{};
  DRIVER_CALL(cuTensorMapEncodeTiled, &map, CU_TENSOR_MAP_DATA_TYPE_UINT16, 2, const_cast<void*>(matrix),
              sizes, &row_bytes, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
              CU_TENSOR_MAP_L2_PROMOTION_L2_256B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

// A kernel that is launched in clusters, with as many blocks as the card runs at once.
template <class... Parameters>
class PersistentKernel {
 public:
  PersistentKernel(void (*kernel)(Parameters...), int cluster_size, int block_size, int shared_bytes,
                   Stream stream)
      : kernel_(kernel), config_{dim3(cluster_size),
                                 dim3(block_size),
                                 static_cast<std::size_t>(shared_bytes),
                                 stream,
                                 &cluster_,
                                 1} {
    cluster_.id = cudaLaunchAttributeClusterDimension;
    cluster_.val.clusterDim = {static_cast<unsigned>(cluster_size), 1, 1};
    GPU_CALL(FuncSetAttribute, kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
    int clusters = 0;
    GPU_CALL(OccupancyMaxActiveClusters, &clusters, kernel, &config_);
    config_.gridDim = clusters * cluster_size;
  }
  PersistentKernel(const PersistentKernel&) = delete;
  PersistentKernel& operator=(const PersistentKernel&) = delete;

  void operator()(Parameters... arguments) const {
    GPU_CALL(LaunchKernelEx, &config_, kernel_, arguments...);
  }

 private:
  void (*kernel_)(Parameters...);
  cudaLaunchAttribute cluster_{};
  cudaLaunchConfig_t config_;
};

// Waits for every thread of the cluster.
__device__ inline void sync_cluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

// An `mbarrier`. A phase ends when the expected arrivals and bytes have come, and the next one then begins.
struct Barrier {
  __device__ void start(unsigned arrivals) const {
    asm volatile(
        "mbarrier.init.shared::cta.b64 [%0], %1; fence.mbarrier_init.release.cluster;" ::"r"(address),
        "r"(arrivals)
        : "memory");
  }

  __device__ void arrive_and_expect(unsigned bytes) const {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address), "r"(bytes)
                 : "memory");
  }

  // Arrives at the barrier that has this address in another block of the cluster, or in this one.
  __device__ void arrive_in(unsigned block) const {
    asm volatile(
        "{ .reg .b32 there; mapa.shared::cluster.u32 there, %0, %1; "
        "mbarrier.arrive.shared::cluster.b64 _, [there]; }" ::"r"(address),
        "r"(block)
        : "memory");
  }

  // Waits for the end of a phase, which is named by its parity. At the start, an odd one has just ended.
  __device__ void wait(unsigned parity) const {
    asm volatile(
        "{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1; "
        "@!done bra again; }" ::"r"(address),
        "r"(parity)
        : "memory");
  }

  unsigned address;  // of 8 bytes in shared memory
};

// Starts to copy a box to this address in the first `Blocks` blocks of the cluster, or for 1 in this block.
// The barrier of each counts the bytes.
template <int Blocks = 1>
__device__ void start_loading(unsigned to, const CUtensorMap& map, int row, int column, Barrier barrier) {
  if constexpr (Blocks == 1) {
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
        "[%0], [%1, {%2, %3}], [%4];" ::"r"(to),
        "l"(&map), "r"(column), "r"(row), "r"(barrier.address)
        : "memory");
  } else {
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
        "[%0], [%1, {%2, %3}], [%4], %5;" ::"r"(to),
        "l"(&map), "r"(column), "r"(row), "r"(barrier.address),
        "h"(static_cast<std::uint16_t>((1U << Blocks) - 1))
        : "memory");
  }
}

__device__ inline void start_storing(const CUtensorMap& map, int row, int column, unsigned from) {
  asm volatile(
      "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3]; "
      "cp.async.bulk.commit_group;" ::"l"(&map),
      "r"(column), "r"(row), "r"(from)
      : "memory");
}

// Waits until all but the latest `Pending` of this thread's stores have read their shared memory.
template <int Pending>
__device__ void wait_for_stores() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
}

}  // namespace assay::suite::hopper

#endif

// What the fast GEMM and attention kernels share. A block has three warpgroups of four warps. The first is
// the producer, which only starts the TMA's copies. The other two are consumers, which multiply.
#pragma once

#include <cstdint>

#include "gpu/cuda/tensor_instructions.cuh"
#include "suite/common/hopper.cuh"

#if ASSAY_HAS_TMA

namespace assay::suite::hopper {

constexpr int warpgroup_size = 128;
constexpr int block_size = 3 * warpgroup_size;
constexpr int consumer_warps = 8;

// The shuffle tells the compiler that a warp's threads agree, so that it keeps addresses in uniform
// registers.
__device__ inline int warp_index() { return __shfl_sync(~0U, static_cast<int>(threadIdx.x / 32), 0); }

// Runs `produce` on one thread, and `consume` on the consumers with their warp's number, from 0 to 7. They
// get the registers that the producer does not need.
template <class Produce, class Consume>
__device__ void specialize_warps(Produce produce, Consume consume) {
  if (const int warp = warp_index(); warp < 4) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    if (threadIdx.x == 0) produce();
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    consume(warp - 4);
  }
}

// A queue of buffers in shared memory, from the producer to the consumers. The blocks of a cluster fill each
// other's buffers, so a stage is free only when the consumers of all of them have released it.
template <int Stages, unsigned StageBytes, int ClusterSize>
class Ring {
 public:
  static constexpr unsigned bytes = Stages * StageBytes + tensor::panel_alignment;  // the barriers come first

  struct Stage {
    // Each consumer warp calls this once it has read the buffer.
    __device__ void release() const {
      if (threadIdx.x % 32 < ClusterSize) Barrier{full.address + 8}.arrive_in(threadIdx.x % 32);
    }

    unsigned buffer;
    Barrier full;  // and after it the one that says that the buffer is free
  };

  // Every thread of the cluster constructs it.
  __device__ explicit Ring(unsigned address) : address_(address) {
    if (threadIdx.x == 0) {
      for (unsigned i = 0; i < Stages; ++i) {
        Barrier{address + 16 * i}.start(1);
        Barrier{address + 16 * i + 8}.start(consumer_warps * ClusterSize);
      }
    }
    __syncthreads();
    // Starting a barrier publishes it, so this needs none of the slow fences of `sync_cluster`.
    if constexpr (ClusterSize > 1)
      asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
  }

  __device__ Stage next_to_fill() {
    const Stage stage = next(8, 1);
    stage.full.arrive_and_expect(StageBytes);
    return stage;
  }

  __device__ Stage next_to_read() { return next(0, 0); }

  // The producer's last step. A block must not end while another may still arrive at its barriers.
  __device__ void drain() {
    for (int i = 0; i < Stages; ++i) next(8, 1);
  }

 private:
  __device__ Stage next(unsigned barrier_offset, unsigned laps_behind) {
    const Stage stage{address_ + tensor::panel_alignment + index_ * StageBytes, {address_ + 16 * index_}};
    Barrier{stage.full.address + barrier_offset}.wait(parity_ ^ laps_behind);
    if (++index_ == Stages) {
      index_ = 0;
      parity_ ^= 1U;
    }
    return stage;
  }

  unsigned address_;
  unsigned index_ = 0;
  unsigned parity_ = 0;
};

// Returns the start of the block's dynamic shared memory, which is aligned for panels.
__device__ inline unsigned shared_memory() {
  extern __shared__ __align__(tensor::panel_alignment) char aligned_room[];
  return tensor::shared_address(aligned_room);
}

// The address that a lane gives to `ldmatrix` or `stmatrix` for one slice of a warp's 16 rows.
__device__ inline unsigned slice_address(unsigned rows, int slice) {
  return rows + tensor::panel_offset(threadIdx.x % 16, 2 * slice + threadIdx.x % 32 / 16);
}

// Writes a warp's results, a box of 16 rows at a time, through two buffers in shared memory.
class Writer {
 public:
  static constexpr unsigned box_bytes = tensor::warp_rows * tensor::line_bytes;
  static constexpr unsigned bytes = consumer_warps * 2 * box_bytes;

  __device__ Writer(const CUtensorMap& map, unsigned address, int warp)
      : map_(map), address_(address + warp * 2 * box_bytes) {}

  // `pairs` holds two 16-bit results a word, in the order of the sums. A warp writes its boxes in order, and
  // an even number of them.
  template <int Slices>
  __device__ void write(const std::uint32_t (&pairs)[Slices][4], int box, int row, int first_column) const {
    const unsigned buffer = address_ + box % 2 * box_bytes;
    wait_for_stores<1>();
    __syncwarp();
#pragma unroll
    for (int slice = 0; slice < 4; ++slice) {
      const auto& four = pairs[4 * box + slice];
      asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                       slice_address(buffer, slice)),
                   "r"(four[0]), "r"(four[1]), "r"(four[2]), "r"(four[3])
                   : "memory");
    }
    tensor::publish_to_wgmma();  // the TMA reads shared memory in the same way
    __syncwarp();
    if (gpu::is_first_lane()) start_storing(map_, row, first_column + box * box_columns, buffer);
  }

 private:
  const CUtensorMap& map_;
  unsigned address_;
};

// Moves an operand's description on by this many bytes. The address is in its lower half.
__device__ inline std::uint64_t advanced(std::uint64_t description, unsigned bytes) {
  return description >> 32U << 32U | (static_cast<std::uint32_t>(description) + bytes / 16);
}

// Starts a group of `wgmma`s on these sums, and does not wait for it.
template <int Groups, class F>
__device__ void start_wgmmas(float (&sums)[Groups][4], F start) {
  tensor::pin(sums);
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
  start();
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Waits for all but the latest `Pending` groups.
template <int Pending>
__device__ void wait_for_wgmmas() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

}  // namespace assay::suite::hopper

#endif

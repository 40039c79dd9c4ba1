// Sums and broadcasts within a warp, by shuffles and through shared memory. The two variants run the same
// algorithm, and differ only in how a lane gets another's value. One full wave repeats it on its own results.
#include <cstdint>
#include <numeric>
#include <vector>

#include "assay/assay.hpp"
#include "suite/common/compiler_hints.cuh"
#include "suite/common/launch.cuh"

namespace assay::suite {
namespace {

constexpr int block_size = 256;
constexpr int steps = 2048;
constexpr int distinct_warps = 31;  // a prime, so that the warps of a block and of its neighbours differ

enum class Operation : std::uint8_t { sum, broadcast };

struct ByShuffle {
  static __device__ std::uint32_t from_lane(std::uint32_t value, int lane) {
    return GPU_EITHER(__shfl_sync(~0U, value, lane), __shfl(value, lane));
  }
};

struct BySharedMemory {
  static __device__ void wait_for_warp() { GPU_EITHER(__syncwarp(), __builtin_amdgcn_wave_barrier()); }
  static __device__ std::uint32_t from_lane(std::uint32_t value, int lane) {
    __shared__ volatile std::uint32_t slots[block_size];
    in_shared_memory(slots[threadIdx.x]) = value;
    wait_for_warp();
    value = in_shared_memory(slots[threadIdx.x - threadIdx.x % gpu::warp_size + lane]);
    wait_for_warp();
    return value;
  }
};

// Keeps the lanes different. The rotation carries high bits down and drops none, so that no step's result is
// forgotten.
ASSAY_HOST_DEVICE std::uint32_t mixed(std::uint32_t own, std::uint32_t common) {
  return own * 1664525U + (common >> 1U | common << 31U);
}

template <class Exchange, Operation Op>
__global__ void __launch_bounds__(block_size) communicate(const std::uint32_t* starts, std::uint32_t* ends) {
  const int lane = threadIdx.x % gpu::warp_size;
  std::uint32_t own = starts[gpu::thread_index() % (distinct_warps * gpu::warp_size)];
#pragma unroll 32
  for (int step = 0; step < steps; ++step) {
    std::uint32_t common = own;
    if constexpr (Op == Operation::sum) {
#pragma unroll
      for (int span = gpu::warp_size / 2; span > 0; span /= 2)
        common += Exchange::from_lane(common, lane ^ span);
    } else {
      common = Exchange::from_lane(own, step % gpu::warp_size);
    }
    own = mixed(own, common);
  }
  ends[gpu::thread_index()] = own;
}

std::vector<std::uint32_t> ends_on_host(std::vector<std::uint32_t> values, Operation operation, int lanes,
                                        std::size_t size) {
  for (auto warp = values.begin(); warp != values.end(); warp += lanes) {
    for (int step = 0; step < steps; ++step) {
      const std::uint32_t common =
          operation == Operation::sum ? std::accumulate(warp, warp + lanes, 0U) : warp[step % lanes];
      for (int lane = 0; lane < lanes; ++lane) warp[lane] = mixed(warp[lane], common);
    }
  }
  std::vector<std::uint32_t> ends(size);
  for (std::size_t i = 0; i < size; ++i) ends[i] = values[i % values.size()];
  return ends;
}

template <Operation Op>
void measure_operation(Case& c, const char* noun) {
  const auto kernel = c.get<std::string>("variant") == "shuffle" ? communicate<ByShuffle, Op>
                                                                 : communicate<BySharedMemory, Op>;
  const int lanes = c.device().warp_size;
  const int blocks = c.device().multiprocessors * (c.device().max_threads_per_multiprocessor / block_size);
  const auto starts = c.input<std::uint32_t>(distinct_warps * lanes);
  const auto ends = c.output<std::uint32_t>(blocks * block_size);
  c.expect(ends, ends_on_host(starts.host(), Op, lanes, ends.size()));
  c.items(static_cast<double>(ends.size()) / lanes * steps, noun);
  c.bytes(0);
  c.measure([&] { kernel<<<blocks, block_size, 0, c.stream()>>>(starts.data(), ends.data()); });
}

void warp_shuffle(Case& c) {
  if (c.get<std::string>("operation") == "sum") {
    measure_operation<Operation::sum>(c, "sums");
  } else {
    measure_operation<Operation::broadcast>(c, "broadcasts");
  }
}

ASSAY_BENCH(warp_shuffle)
    .name("WarpShuffle")
    .order(50)
    .weight(0.1)
    .choices("operation", {"sum", "broadcast"})
    .choices("variant", {"shuffle", "shared"});

}  // namespace
}  // namespace assay::suite

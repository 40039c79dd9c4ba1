#include <algorithm>
#include <atomic>

#include "gpu/kernel.cuh"
#include "gpu/runtime/kernels.hpp"
#include "number/drawn_array.hpp"

// Unmangled, so that the trace can know it by name.
extern "C" __global__ void assay_trace_mark() {}

namespace assay::gpu {
namespace {

constexpr int block_size = 256;

// Counts cycles in short steps, since RDNA3's counter has only 20 bits.
class Cycles {
 public:
  __device__ Cycles() {
    last_ = clock64();
  }  // NOLINT(*-prefer-member-initializer): nvcc shows those to the host

  __device__ long long elapsed() {
    const long long now = clock64();
    elapsed_ += (now - last_) & GPU_EITHER(-1LL, 0xfffff);
    last_ = now;
    return elapsed_;
  }

 private:
  long long last_;
  long long elapsed_ = 0;
};

__device__ void wait_for_release(volatile Mailbox* state, long long patience_cycles) {
  Cycles cycles;
  std::uint32_t last_beat = 0;
  long long last_beat_at = 0;
  for (std::uint32_t beat = state->heartbeat; beat != 0; beat = state->heartbeat) {
    const long long now = cycles.elapsed();
    if (beat != last_beat) {
      last_beat = beat;
      last_beat_at = now;
    } else if (now - last_beat_at > patience_cycles) {
      state->expired = 1;
      return;
    }
  }
}

// The numbers of the latest holds that have begun and ended.
__device__ unsigned long long begun_hold, ended_hold;  // NOLINT(*-avoid-non-const-global-variables)

// Reads of host memory take turns, so only the first block watches it. All blocks then end together.
__global__ void hold(volatile Mailbox* state, long long patience_cycles, unsigned long long number) {
  if (threadIdx.x == 0 && (gridDim.x == 1 || atomicMax(&begun_hold, number) < number)) {
    wait_for_release(state, patience_cycles);
    if (gridDim.x > 1) atomicMax(&ended_hold, number);
  } else if (threadIdx.x == 0) {
    const volatile unsigned long long& ended = ended_hold;
    for (Cycles cycles; ended < number && cycles.elapsed() < 2 * patience_cycles;) {
    }
  }
  __syncthreads();  // the other warps keep their places meanwhile
}

// NVIDIA's cards have a timer that all multiprocessors share, which matters if a stopped kernel moves.
__global__ void watch_preemptions(double microseconds, [[maybe_unused]] double clock_mhz,
                                  Preemptions* result) {
#if ASSAY_HIP
  Cycles cycles;
  const auto now = [&] { return cycles.elapsed(); };
  const double ticks_a_microsecond = clock_mhz;
#else
  const auto now = [] {
    long long nanoseconds = 0;  // NOLINT(misc-const-correctness): the instruction writes it
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    return nanoseconds;
  };
  const double ticks_a_microsecond = 1000;
#endif
  constexpr double shortest_preemption_microseconds = 50;
  Preemptions seen;
  for (long long last = now(); seen.running_microseconds < microseconds;) {
    const long long next = now();
    const double step = static_cast<double>(next - last) / ticks_a_microsecond;
    last = next;
    const bool was_stopped = step >= shortest_preemption_microseconds;
    seen.count += was_stopped ? 1 : 0;
    seen.lost_microseconds += was_stopped ? step : 0;
    // A stop counts a little too, so that a timer with coarse ticks cannot keep the kernel here.
    seen.running_microseconds += was_stopped ? shortest_preemption_microseconds : step;
  }
  *result = seen;
}

constexpr int grid_barriers = 4;
__device__ unsigned arrivals[grid_barriers];  // NOLINT(*-avoid-non-const-global-variables)

__global__ void clear_arrivals() { arrivals[threadIdx.x] = 0; }

__global__ void grid_barrier(int which, long long patience_cycles) {
  if (threadIdx.x == 0) {
    atomicAdd(&arrivals[which], 1U);
    const volatile unsigned& arrived = arrivals[which];
    for (Cycles cycles; arrived < gridDim.x && cycles.elapsed() < patience_cycles;) {
    }
  }
  __syncthreads();  // the other warps keep their places meanwhile
}

// Reads only: a fill would leave dirty lines for the measured kernel to write back.
__global__ void flush(uint4* zeros, std::size_t count) {
  unsigned seen = 0;
#pragma unroll 4
  for (std::size_t i = thread_index(); i < count; i += thread_count()) {
    const uint4 words = zeros[i];
    seen |= words.x | words.y | words.z | words.w;
  }
  if (seen != 0) zeros[0].x = seen;  // never, but the compiler must keep the loads
}

__global__ void load(long long length) {
  Cycles cycles;
  float x = static_cast<float>(threadIdx.x) / block_size;
  // Real arithmetic draws the power that raises the clock and warms the card. x stays within (-2, 2).
  while (cycles.elapsed() < length && x < 2) {
#pragma unroll
    for (int i = 0; i < 64; ++i) x = fmaf(x, x, -1.9F);
  }
}

template <class Fill>
__global__ void fill_random(const Fill fill) {
  for (std::size_t i = thread_index(); i < fill.size; i += thread_count()) fill.write(i);
}

// Merges the parts of a block's threads, and writes the whole to the block's place in `parts`.
template <class Part, class Merge>
__device__ void merge_block(Part own, Part* parts, Merge merge) {
  __shared__ Part upper_half[block_size / 2];
  for (unsigned half = block_size / 2; half > 0; half /= 2) {
    if (threadIdx.x >= half && threadIdx.x < 2 * half) upper_half[threadIdx.x - half] = own;
    __syncthreads();
    if (threadIdx.x < half) merge(own, upper_half[threadIdx.x]);
    __syncthreads();
  }
  if (threadIdx.x == 0) parts[blockIdx.x] = own;
}

template <bool IsPlain>
__global__ void __launch_bounds__(block_size) compare(const ArrayPair pair, ArrayComparison* parts) {
  ArrayComparison own{};
  for (std::size_t i = thread_index(); i < pair.got.size; i += thread_count()) own.add<IsPlain>(pair, i);
  merge_block(own, parts,
              [](ArrayComparison& whole, const ArrayComparison& part) { whole.merge<IsPlain>(part); });
}

__global__ void __launch_bounds__(block_size)
    compare_noisy(const NoisyArrays arrays, NoisyComparison* parts) {
  NoisyComparison own{};
  for (std::size_t i = thread_index(); i < arrays.size; i += thread_count()) own.add(arrays, i);
  merge_block(own, parts, [](NoisyComparison& whole, const NoisyComparison& part) { whole.merge(part); });
}

__global__ void fill_pattern(Pattern pattern) {
  for (std::size_t i = thread_index(); i < pattern.region.bytes; i += thread_count())
    static_cast<std::uint8_t*>(pattern.region.data)[i] = pattern.byte(i);
}

__global__ void digest(Region region, Digest* whole) {
  Digest own;
  own.add(region, thread_index(), thread_count());
  const unsigned long long sum = block_sum(own.sum);
  const unsigned nonzero = block_sum(own.nonzero);
  if (threadIdx.x != 0) return;
  atomicAdd(&whole->sum, sum);
  if (nonzero > 0) atomicOr(&whole->nonzero, 1U);
}

}  // namespace

void launch_mark(Stream stream) {
  assay_trace_mark<<<1, 1, 0, stream>>>();
  check_launch();
}

void launch_hold(Stream stream, int threads, volatile Mailbox* state, long long patience_cycles) {
  static std::atomic<unsigned long long> holds{0};
  const int block = std::min(threads, 2 * block_size);
  hold<<<threads / block, block, 0, stream>>>(state, patience_cycles, ++holds);
  check_launch();
}

void launch_flush(Stream stream, int blocks, void* zeros, std::size_t bytes) {
  flush<<<blocks, block_size, 0, stream>>>(static_cast<uint4*>(zeros), bytes / sizeof(uint4));
  check_launch();
}

void launch_load(Stream stream, int blocks, long long cycles) {
  load<<<blocks, 2 * block_size, 0, stream>>>(cycles);
  check_launch();
}

void launch_fill_random(Stream stream, int blocks, const RandomFill& fill) {
  fill_random<<<blocks, block_size, 0, stream>>>(fill);
  check_launch();
}

void launch_fill_random(Stream stream, int blocks, const DrawnArray& array) {
  fill_random<<<blocks, block_size, 0, stream>>>(array);
  check_launch();
}

void launch_compare(Stream stream, int blocks, const ArrayPair& pair, ArrayComparison* parts) {
  const ArrayPair flat{pair.got.flattened(), pair.expected.flattened(), pair.tolerance,
                       pair.wants_statistics};
  const auto kernel = flat.is_plain() ? compare<true> : compare<false>;
  kernel<<<blocks, block_size, 0, stream>>>(flat, parts);
  check_launch();
}

void launch_compare(Stream stream, int blocks, const NoisyArrays& arrays, NoisyComparison* parts) {
  compare_noisy<<<blocks, block_size, 0, stream>>>(arrays, parts);
  check_launch();
}

void launch_fill_pattern(Stream stream, int blocks, const Pattern& pattern) {
  fill_pattern<<<blocks, block_size, 0, stream>>>(pattern);
  check_launch();
}

void launch_digest(Stream stream, int blocks, const Region& region, Digest* whole) {
  digest<<<blocks, block_size, 0, stream>>>(region, whole);
  check_launch();
}

void launch_clear_arrivals(Stream stream) {
  clear_arrivals<<<1, grid_barriers, 0, stream>>>();
  check_launch();
}

void launch_grid_barriers(Stream stream, int threads, long long patience_cycles) {
  constexpr int block = 2 * block_size;
  for (int i = 0; i < grid_barriers; ++i)
    grid_barrier<<<threads / block, block, 0, stream>>>(i, patience_cycles);
  check_launch();
}

void launch_watch_preemptions(Stream stream, double microseconds, double clock_mhz, Preemptions* result) {
  watch_preemptions<<<1, 1, 0, stream>>>(microseconds, clock_mhz, result);
  check_launch();
}

}  // namespace assay::gpu

#include "gpu/kernel.cuh"
#include "gpu/runtime/kernels.hpp"

// Unmangled, so that the trace can know it by name.
extern "C" __global__ void assay_trace_mark() {}

namespace assay::gpu {
namespace {

constexpr int block_size = 256;

__global__ void hold(volatile HoldState* state, long long patience_cycles) {
  std::uint32_t last_beat = 0;
  long long last_beat_at = 0;
  for (std::uint32_t beat = state->heartbeat; beat != 0; beat = state->heartbeat) {
    if (beat != last_beat) {
      last_beat = beat;
      last_beat_at = clock64();
    } else if (clock64() - last_beat_at > patience_cycles) {
      state->expired = 1;
      return;
    }
  }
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

__global__ void load(long long cycles) {
  const long long start = clock64();
  float x = static_cast<float>(threadIdx.x) / block_size;
  // Real arithmetic draws the power that raises the clock and warms the card. x stays within (-2, 2).
  while (clock64() - start < cycles && x < 2) {
#pragma unroll
    for (int i = 0; i < 64; ++i) x = fmaf(x, x, -1.9F);
  }
}

__global__ void fill_random(RandomFill fill) {
  for (std::size_t i = thread_index(); i < fill.size; i += thread_count()) fill.write(i);
}

__global__ void __launch_bounds__(block_size) compare(ArrayPair pair, Comparison* parts) {
  __shared__ Comparison by_thread[block_size];
  Comparison own{};
  for (std::size_t i = thread_index(); i < pair.size; i += thread_count()) own.add(pair, i);
  for (unsigned half = block_size / 2; half > 0; half /= 2) {
    if (threadIdx.x < 2 * half) by_thread[threadIdx.x] = own;
    __syncthreads();
    if (threadIdx.x < half) own.merge(by_thread[threadIdx.x + half]);
    __syncthreads();
  }
  if (threadIdx.x == 0) parts[blockIdx.x] = own;
}

__global__ void checksum(const void* source, std::size_t bytes, unsigned long long* sum) {
  const std::size_t words = bytes / 8;
  unsigned long long own = 0;
#pragma unroll 4
  for (std::size_t i = thread_index(); i < words; i += thread_count()) {
    own += checksum_term(load_bits(source, Element::u64, i), i);
  }
  if (const std::size_t i = words * 8 + thread_index(); i < bytes)
    own += checksum_term(load_bits(source, Element::u8, i), i);
  own = block_sum(own);
  if (threadIdx.x == 0) atomicAdd(sum, own);
}

}  // namespace

void launch_mark(Stream stream) {
  assay_trace_mark<<<1, 1, 0, stream>>>();
  check_launch();
}

void launch_hold(Stream stream, volatile HoldState* state, long long patience_cycles) {
  hold<<<1, 1, 0, stream>>>(state, patience_cycles);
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

void launch_compare(Stream stream, int blocks, const ArrayPair& pair, Comparison* parts) {
  compare<<<blocks, block_size, 0, stream>>>(pair, parts);
  check_launch();
}

void launch_checksum(Stream stream, int blocks, const void* source, std::size_t bytes,
                     unsigned long long* sum) {
  checksum<<<blocks, block_size, 0, stream>>>(source, bytes, sum);
  check_launch();
}

}  // namespace assay::gpu

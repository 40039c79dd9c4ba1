// The units' work in which threads exchange data. reference.cpp works out the same results on the host.
#pragma once

#include "gpu/kernel.cuh"
#include "suite/check/arithmetic.hpp"

namespace assay::suite {

__device__ inline Signature shuffle_words(const Work& work, const Draws& draws) {
  Signature signature;
  for (int step = 0; step < work.steps; ++step) {
    const std::uint32_t own = shared_word(work, threadIdx.x, step);
    signature.add(gpu::from_lane_xor(own, static_cast<int>(lane_mask(step))) ^ draws.flip(step));
  }
  return signature;
}

// Each word is written by a thread of one warp, and read by one of another.
__device__ inline Signature fill_shared_memory(const Work& work, const Draws& draws, std::uint32_t* words) {
  Signature signature;
  for (int step = 0; step < work.steps; ++step) {
    for (unsigned i = Work::threads - 1 - threadIdx.x; i < work.shared_words; i += Work::threads)
      words[i] = stored_word(work, i, step);
    __syncthreads();
    words[threadIdx.x] ^= draws.flip(step);
    for (unsigned i = threadIdx.x; i < work.shared_words; i += Work::threads) signature.add(words[i]);
    __syncthreads();
  }
  return signature;
}

// In each step a thread updates another's three words of shared memory, and in the first few its word of
// global memory too, which starts at zero. The order of the updates cannot change what they come to.
__device__ inline Signature update_atomically(const Work& work, const Draws& draws, std::uint32_t* words,
                                              Signature* global) {
  std::uint32_t* const sums = words;
  std::uint32_t* const parities = sums + Work::threads;
  std::uint32_t* const greatest = parities + Work::threads;
  sums[threadIdx.x] = parities[threadIdx.x] = greatest[threadIdx.x] = 0;
  __syncthreads();
  for (int step = 0; step < work.steps; ++step) {
    const unsigned other = (threadIdx.x + step) % Work::threads;
    const std::uint32_t word = shared_word(work, other, step);
    atomicAdd(&sums[other], word ^ draws.flip(step));
    atomicXor(&parities[other], word);
    atomicMax(&greatest[other], word);
    if (step < steps_with_global_atomics) atomicAdd(&global[other].hash, word);
  }
  __threadfence();
  __syncthreads();
  Signature signature;
  signature.add(sums[threadIdx.x]);
  signature.add(parities[threadIdx.x]);
  signature.add(greatest[threadIdx.x]);
  signature.add(atomicExch(&global[threadIdx.x].hash, 0U));
  return signature;
}

}  // namespace assay::suite

// The function under test, its reference and the judge in one kernel, so that no result leaves the chip.
// Compile this without fast-math flags: under them the judge's own conversions flush.
#pragma once

#include "accuracy/gpu_subject.hpp"
#include "gpu/kernel.cuh"

namespace assay::accuracy {
namespace detail {

inline constexpr unsigned sweep_block = 256;
inline constexpr unsigned inputs_per_block = sweep_block * 256;

// Counts go through shared memory: a poor function adds to them with every input.
struct BlockSink {
  PieceFindings* findings;
  Counts<unsigned>* counts;

  __device__ Tally& tally() const { return findings->tally; }
  __device__ void count_distance(int bucket) const { atomicAdd(&counts->by_distance[bucket], 1U); }
  __device__ void count_fault(int kind) const { atomicAdd(&counts->by_fault[kind], 1U); }

  __device__ void defer(Deferred result) const {
    const unsigned slot = atomicAdd(&findings->deferred_count, 1U);
    if (slot < PieceFindings::most_deferred) findings->deferred[slot] = result;
  }

  // A stale read can only be too low, which costs an atomic and loses nothing.
  __device__ static void raise(Key& worst, Key key) {
    if (key > worst) atomicMax(&worst, key);
  }

  __device__ static Key best_of_group(Key key) { return gpu::warp_max(key); }

  __device__ void add_totals(unsigned right, Count digest) const {
    right = gpu::warp_sum(right);
    digest = gpu::block_sum(digest);
    if (gpu::is_first_lane()) atomicAdd(&counts->by_distance[0], right);
    if (threadIdx.x == 0) atomicAdd(&tally().digest, digest);
  }
};

template <class Tested, class Reference>
__device__ Probe evaluate(std::uint32_t input) {
  const auto x = gpu::bit_cast<float>(input);
  return {gpu::bit_cast<std::uint32_t>(Tested::at(x)), Reference::at(x)};
}

// `Exhaustive` takes the sampling arithmetic out of the loop.
template <class Tested, class Reference, bool Exhaustive>
__global__ void __launch_bounds__(sweep_block)
    sweep(Inputs inputs, std::uint32_t first, std::uint32_t count, PieceFindings* findings) {
  __shared__ Counts<unsigned> counts;
  if (threadIdx.x < distance_buckets) counts.by_distance[threadIdx.x] = 0;
  if (threadIdx.x < fault_kinds) counts.by_fault[threadIdx.x] = 0;
  __syncthreads();

  BlockSink sink{findings, &counts};
  Scorer<BlockSink> scorer(sink);
  const unsigned begin = blockIdx.x * inputs_per_block;
  const unsigned end = min(count, begin + inputs_per_block);
  for (unsigned i = begin + threadIdx.x; i < end; i += sweep_block) {
    const std::uint32_t input = Exhaustive ? bits_at(inputs.first + first + i) : inputs.at(first + i);
    const Probe result = evaluate<Tested, Reference>(input);
    scorer.take(input, result.got, result.reference);
  }
  scorer.finish();

  __syncthreads();
  const auto pass_on = [](Count& total, unsigned own) {
    if (own != 0) atomicAdd(&total, Count{own});
  };
  Counts<Count>& totals = findings->tally.counts;
  if (threadIdx.x < distance_buckets)
    pass_on(totals.by_distance[threadIdx.x], counts.by_distance[threadIdx.x]);
  if (threadIdx.x < fault_kinds) pass_on(totals.by_fault[threadIdx.x], counts.by_fault[threadIdx.x]);
}

template <class Tested, class Reference>
__global__ void probe(const std::uint32_t* inputs, std::uint32_t count, Probe* probes) {
  if (const std::size_t i = gpu::thread_index(); i < count)
    probes[i] = evaluate<Tested, Reference>(inputs[i]);
}

template <class Tested, class Reference>
void launch_sweep(Stream stream, const Inputs& inputs, std::uint32_t first, std::uint32_t count,
                  PieceFindings* findings) {
  const auto kernel =
      inputs.is_exhaustive() ? sweep<Tested, Reference, true> : sweep<Tested, Reference, false>;
  kernel<<<gpu::divide_up(count, inputs_per_block), sweep_block, 0, stream>>>(inputs, first, count, findings);
  gpu::check_launch();
}

template <class Tested, class Reference>
void launch_probe(Stream stream, const std::uint32_t* inputs, std::uint32_t count, Probe* probes) {
  probe<Tested, Reference>
      <<<gpu::divide_up(count, sweep_block), sweep_block, 0, stream>>>(inputs, count, probes);
  gpu::check_launch();
}

}  // namespace detail

// Both types have a static device function `at`: float to float, and double to double.
template <class Tested, class Reference>
constexpr GpuKernels gpu_kernels() {
  return {detail::launch_sweep<Tested, Reference>, detail::launch_probe<Tested, Reference>};
}

}  // namespace assay::accuracy

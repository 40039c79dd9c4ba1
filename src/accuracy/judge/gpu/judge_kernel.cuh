// The judge as a kernel. Compile it without fast-math flags: under them its own conversions flush.
//
// A `Truth` is passed to the kernel by value, and has:
//   static constexpr bool takes_y
//   __device__ Rough operator()(double x, double y) const, or the same giving an Estimate for doubles
#pragma once

#include <type_traits>

#include "accuracy/judge/judging.hpp"
#include "accuracy/judge/scorer.hpp"
#include "gpu/kernel.cuh"

namespace assay::accuracy {
namespace detail {

inline constexpr unsigned judge_block = 256;

// Counts go through shared memory: a poor function adds to them with every input.
struct BlockTotals {
  unsigned counts[counted::kinds];
  BoxScore box;
};

struct BlockSink {
  DeviceFindings* findings;
  BlockTotals* totals;
  bool lists_failures;

  __device__ void count(int kind) const { atomicAdd(&totals->counts[kind], 1U); }

  __device__ void defer(Listed result) const {
    atomicAdd(&totals->box.deferred, 1U);
    if (findings->deferred_count > DeviceFindings::most_listed) return;
    const unsigned slot = atomicAdd(&findings->deferred_count, 1U);
    if (slot < DeviceFindings::most_listed) findings->deferred[slot] = result;
  }

  __device__ void list_failure(Listed result) const {
    if (!lists_failures || findings->failure_count > DeviceFindings::most_listed) return;
    const unsigned slot = atomicAdd(&findings->failure_count, 1U);
    if (slot < DeviceFindings::most_listed) findings->failures[slot] = result;
  }

  // A stale read can only be too low, which costs an atomic and loses nothing.
  __device__ void raise(int kind, Key key) const {
    if (key > findings->tally.worst[kind]) atomicMax(&findings->tally.worst[kind], key);
  }

  __device__ Key worst(int kind) const { return static_cast<volatile Key*>(findings->tally.worst)[kind]; }

  __device__ static Key best_of_group(Key key) { return gpu::warp_max(key); }

  __device__ void add_totals(unsigned right, unsigned one_off, Count digest, std::uint32_t score) const {
    right = gpu::warp_sum(right);
    one_off = gpu::warp_sum(one_off);
    digest = gpu::block_sum(digest);
    if (gpu::is_first_lane()) atomicAdd(&totals->counts[0], right);
    if (gpu::is_first_lane()) atomicAdd(&totals->counts[1], one_off);
    if (score > 0) atomicMax(&totals->box.score, score);
    if (threadIdx.x == 0) atomicAdd(&findings->tally.digest, digest);
  }
};

// Blocks take their inputs out of order. Errors often grow with x, and in order each block would set records.
__device__ inline unsigned block_place() {
  const bool is_power_of_two = (gridDim.x & (gridDim.x - 1)) == 0;
  return is_power_of_two ? blockIdx.x * 0x9e3779b1U & (gridDim.x - 1) : blockIdx.x;
}

// `take(scorer, begin, end)` judges this thread's share of the block's inputs: every `judge_block`th.
template <class S, class Take>
__device__ void judge_block_of(const Judging& work, const S& standard, const Take& take) {
  __shared__ BlockTotals totals;
  if (threadIdx.x < counted::kinds) totals.counts[threadIdx.x] = 0;
  if (threadIdx.x == 0) totals.box = {};
  __syncthreads();

  BlockSink sink{work.findings, &totals, work.lists_failures};
  Scorer<S, BlockSink> scorer(standard, sink);
  const unsigned begin = block_place() * work.block_inputs;
  take(scorer, begin, min(work.batch.count, begin + work.block_inputs));
  if (work.truths != nullptr) return;
  scorer.finish();

  __syncthreads();
  if (threadIdx.x < counted::kinds && totals.counts[threadIdx.x] != 0)
    atomicAdd(&work.findings->tally.counts[threadIdx.x], Count{totals.counts[threadIdx.x]});
  if (threadIdx.x != 0) return;
  if (totals.box.deferred != 0) atomicAdd(&work.findings->all_deferred, totals.box.deferred);
  if (work.box_scores != nullptr) work.box_scores[block_place()] = totals.box;
}

// Makes the format and the rounding compile-time constants, so that the kernel has no tests for others.
template <class Word>
__device__ Standard<Word> usual_standard(Rule rule, bool may_flush, bool knows_sides) {
  constexpr FormatIn<Word> format =
      format_of(sizeof(Word) == 4 ? Element::f32 : Element::f64).template in<Word>();
  rule.flushes = rule.flushes && may_flush;
  rule.keeps_subnormal_inputs = rule.keeps_subnormal_results = false;
  rule.rounding = {};
  return {format, format, rule, knows_sides};
}

template <class Truth>
__device__ auto ignoring_flush(const Truth& truth) {
  return [truth](double x, double y, bool /*are_flushed*/) { return truth(x, y); };
}

template <class Word>
__device__ typename Standard<Word>::Sample sample_in(const Judging& work, bool takes_y, unsigned i) {
  const Batch& batch = work.batch;
  return {batch.x != nullptr ? static_cast<const Word*>(batch.x)[i] : static_cast<Word>(batch.first_bits) + i,
          takes_y && batch.y != nullptr ? static_cast<const Word*>(batch.y)[i] : 0,
          work.truths == nullptr ? static_cast<const Word*>(batch.results)[i] : 0};
}

// Judges floats or doubles in a buffer, which any code may have filled. Only floats may be flushed.
template <class Word, class Truth>
__global__ void __launch_bounds__(judge_block) judge_buffer(const Judging work, const Truth truth) {
  constexpr bool is_wide = sizeof(Word) == sizeof(double);
  const auto standard = usual_standard<Word>(work.rule, !is_wide, work.knows_sides);
  judge_block_of(work, standard, [&](auto& scorer, unsigned begin, unsigned end) {
    const bool has_picks =
        is_wide && work.picks.counts != nullptr && work.picks.counts[block_place()] < end - begin;
    if (has_picks) end = begin + work.picks.counts[block_place()];
    unsigned next_place = 0;
    const auto sample_at = [&](unsigned turn) {
      next_place = has_picks ? begin + work.picks.places[turn] : turn;
      return sample_in<Word>(work, Truth::takes_y, next_place);
    };
    // Each sample is loaded one iteration early, since too few warps fit to hide the wait for memory.
    auto next = sample_at(min(begin + threadIdx.x, end - 1));
    for (unsigned turn = begin + threadIdx.x; turn < end; turn += judge_block) {
      const auto sample = next;
      const unsigned i = is_wide ? next_place : turn;
      next = sample_at(min(turn + judge_block, end - 1));
      const std::uint32_t index = work.first_index + i;
      const auto reference = [&](double x, double y, bool /*are_flushed*/) {
        const auto value = truth(x, y);
        if (work.truths != nullptr)
          static_cast<std::remove_const_t<decltype(value)>*>(work.truths)[i] = value;
        return value;
      };
      const std::uint32_t tag =
          !is_wide && work.tags_are_inputs ? static_cast<std::uint32_t>(sample.x) : index;
      scorer.take(index, tag, sample, reference, work.truths == nullptr);
    }
  });
}

// Judges the float results in a buffer, for a run of consecutive inputs.
template <class Truth>
__global__ void __launch_bounds__(judge_block) judge_run(const Judging work) {
  const auto* results = static_cast<const std::uint32_t*>(work.batch.results);
  const auto standard = usual_standard<std::uint32_t>(work.rule, false, true);
  judge_block_of(work, standard, [&](auto& scorer, unsigned begin, unsigned end) {
    std::uint32_t next = results[min(begin + threadIdx.x, end - 1)];
    for (unsigned i = begin + threadIdx.x; i < end; i += judge_block) {
      const std::uint32_t x = static_cast<std::uint32_t>(work.batch.first_bits) + i;
      const std::uint32_t got = next;
      next = results[min(i + judge_block, end - 1)];
      scorer.take(work.first_index + i, x, {x, 0, got}, ignoring_flush(Truth{}));
    }
  });
}

// Calls a float function on a run of inputs and judges it at once, so that no result goes to memory.
template <class Tested, class Truth>
__global__ void __launch_bounds__(judge_block) judge_call(const Judging work) {
  const auto standard = usual_standard<std::uint32_t>(work.rule, false, true);
  judge_block_of(work, standard, [&](auto& scorer, unsigned begin, unsigned end) {
    for (unsigned i = begin + threadIdx.x; i < end; i += judge_block) {
      const std::uint32_t x = static_cast<std::uint32_t>(work.batch.first_bits) + i;
      const auto got = gpu::bit_cast<std::uint32_t>(Tested{}(gpu::bit_cast<float>(x), 0.0F));
      scorer.take(work.first_index + i, x, {x, 0, got}, ignoring_flush(Truth{}));
    }
  });
}

inline unsigned blocks_for(const Judging& work) {
  return gpu::divide_up(work.batch.count, work.block_inputs);
}

}  // namespace detail

// `Word` is std::uint32_t for a Truth that gives a Rough, and Bits for one that gives an Estimate.
template <class Word, class Truth>
void launch_judge(Stream stream, const Judging& work, const Truth& truth = {}) {
  detail::judge_buffer<Word, Truth>
      <<<detail::blocks_for(work), detail::judge_block, 0, stream>>>(work, truth);
  gpu::check_launch();
}

// The same for a built-in Truth, with a second kernel for the most common case.
template <class Truth>
void launch_quickest_judge(Stream stream, const Judging& work) {
  if (work.batch.x != nullptr || work.truths != nullptr || work.rule.flushes) {
    launch_judge<std::uint32_t, Truth>(stream, work);
    return;
  }
  detail::judge_run<Truth><<<detail::blocks_for(work), detail::judge_block, 0, stream>>>(work);
  gpu::check_launch();
}

template <class Tested, class Truth>
void launch_call_and_judge(Stream stream, const Judging& work) {
  detail::judge_call<Tested, Truth><<<detail::blocks_for(work), detail::judge_block, 0, stream>>>(work);
  gpu::check_launch();
}

}  // namespace assay::accuracy

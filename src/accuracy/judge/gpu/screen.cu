// Counts the results of a search that an interpolant settles, and picks the others for the reference.
#include "accuracy/judge/gpu/judge_kernel.cuh"
#include "accuracy/judge/interpolant.hpp"

namespace assay::accuracy {
namespace {

using detail::judge_block;

constexpr unsigned fit_block = 64;

__global__ void draw_nodes(const Box* boxes, std::uint32_t count, Bits* x) {
  const std::size_t box = gpu::thread_index();
  if (box >= count) return;
  for (int i = 0; i < Interpolant::nodes; ++i)
    x[box * Interpolant::nodes + i] = Interpolant::node(boxes[box].x, i);
}

__global__ void interpolate(const Box* boxes, std::uint32_t count, const Estimate* truths,
                            Interpolant* fitted) {
  const std::size_t box = gpu::thread_index();
  if (box < count) fitted[box] = Interpolant::fit(boxes[box].x, truths + box * Interpolant::nodes);
}

// Calls `take(i, x, got)` for this thread's share. The work is light, so several loads must be under way at
// once.
template <class Take>
__device__ void for_each_result(const Batch& batch, unsigned begin, unsigned end, const Take& take) {
  constexpr unsigned at_once = 4;
  for (unsigned first = begin + threadIdx.x; first < end; first += at_once * judge_block) {
    Bits x[at_once];
    Bits got[at_once];
#pragma unroll
    for (unsigned k = 0; k < at_once; ++k) {
      x[k] = static_cast<const Bits*>(batch.x)[min(first + k * judge_block, end - 1)];
      got[k] = static_cast<const Bits*>(batch.results)[min(first + k * judge_block, end - 1)];
    }
#pragma unroll
    for (unsigned k = 0; k < at_once; ++k) {
      if (first + k * judge_block < end) take(first + k * judge_block, x[k], got[k]);
    }
  }
}

// A block takes one box.
__global__ void __launch_bounds__(judge_block) screen(const Judging work, const Interpolant* fitted) {
  const unsigned box = detail::block_place();
  const Interpolant interpolant = fitted[box];
  if (!interpolant.is_usable()) {
    if (threadIdx.x == 0) work.picks.counts[box] = work.block_inputs;
    return;
  }
  __shared__ unsigned picked;
  __shared__ unsigned least_rival;  // the score of an error below which no result is the box's worst
  if (threadIdx.x == 0) picked = least_rival = 0;

  const double passing_error = work.rule.passing_error - Interpolant::margin;
  const auto standard = detail::usual_standard<Bits>(work.rule, false, false);
  detail::judge_block_of(work, standard, [&](auto& scorer, unsigned begin, unsigned end) {
    std::uint32_t own_least_rival = 0;  // as this thread last saw it
    const auto take = [&](unsigned i, Bits x, Bits got) {
      const Interpolant::Reading reading = interpolant.judge(x, got);
      const std::uint32_t score = score_of_size(reading.error);
      if (reading.is_sure && score >= own_least_rival) {
        const std::uint32_t raised = score_of_size(fmax(interpolant.least_rival(reading.error), 0.0));
        own_least_rival = max(raised, atomicMax(&least_rival, raised));
      }
      if (reading.is_sure && score < own_least_rival && reading.error < passing_error) {
        scorer.take_unremarkable(work.first_index + i, {x, 0, got}, reading.distance);
      } else {
        work.picks.places[begin + atomicAdd(&picked, 1U)] = static_cast<std::uint16_t>(i - begin);
      }
    };
    for_each_result(work.batch, begin, end, take);
  });
  if (threadIdx.x == 0) work.picks.counts[box] = picked;
}

[[maybe_unused]] const bool implemented = [] {
  gpu_kernels.draw_nodes = [](Stream stream, const Box* boxes, std::uint32_t count, Bits* x) {
    draw_nodes<<<gpu::divide_up(count, fit_block), fit_block, 0, stream>>>(boxes, count, x);
    gpu::check_launch();
  };
  gpu_kernels.interpolate = [](Stream stream, const Box* boxes, std::uint32_t count, const Estimate* truths,
                               Interpolant* fitted) {
    interpolate<<<gpu::divide_up(count, fit_block), fit_block, 0, stream>>>(boxes, count, truths, fitted);
    gpu::check_launch();
  };
  gpu_kernels.screen = [](Stream stream, const Judging& work, const Interpolant* fitted) {
    screen<<<detail::blocks_for(work), judge_block, 0, stream>>>(work, fitted);
    gpu::check_launch();
  };
  return true;
}();

}  // namespace
}  // namespace assay::accuracy

// Instruction-level parallelism. With one warp for each scheduler, only a thread's own independent chains can
// fill the wait for a multiply-add. Each thread works through eight chains, 1 to 8 at a time; one at a time
// gives the instruction's latency.
#include <algorithm>

#include "suite/common/elapsed.cuh"
#include "suite/simt/paths.cuh"

namespace assay::suite {
namespace {

constexpr int schedulers = 4;  // of a multiprocessor
constexpr int chains_per_thread = 8;
constexpr int steps = most_path_steps - 1;
constexpr int instructions_unrolled = 512;  // a lone warp has nothing to hide the loop's branch behind

template <class T, int Together>
__global__ void interleave(const T* starts, T* ends, int length, long long* cycles) {
  const auto slot = [](int chain) { return chain * gpu::thread_count() + gpu::thread_index(); };
  long long elapsed = 0;
#pragma unroll 1
  for (int first = 0; first < chains_per_thread; first += Together) {
    T x[Together];
    // The first step waits for the load, so it is left out of the count.
    for (int chain = 0; chain < Together; ++chain) x[chain] = path_step(starts[slot(first + chain)], 0);
    CycleCounter counter;
    counter.start();
#pragma unroll 1
    for (int done = 0; done < length; done += instructions_unrolled / Together) {
#pragma unroll
      for (int i = 0; i < instructions_unrolled; ++i) x[i % Together] = path_step(x[i % Together], 0);
      counter.tick();
    }
    elapsed += counter.elapsed();
    for (int chain = 0; chain < Together; ++chain) ends[slot(first + chain)] = x[chain];
  }
  if (threadIdx.x == 0) cycles[blockIdx.x] = elapsed;
}

template <class T>
auto kernel_for(int chains) {
  switch (chains) {
    case 1:
      return interleave<T, 1>;
    case 2:
      return interleave<T, 2>;
    case 4:
      return interleave<T, 4>;
    default:
      return interleave<T, chains_per_thread>;
  }
}

template <class T>
void ilp_analysis(Case& c) {
  const int chains = c.get<int>("chains");
  const int blocks = c.device().multiprocessors;
  const int block = schedulers * c.device().warp_size;
  const auto starts = growth_starts<T>(c, blocks * block * chains_per_thread);
  const auto ends = checked_ends(c, starts, PathByRow{1}, 1 + steps);
  const auto cycles = c.scratch<long long>(blocks);
  const auto kernel = kernel_for<T>(chains);
  c.trials(5);
  c.measure(
      [&] { kernel<<<blocks, block, 0, c.stream()>>>(starts.data(), ends.data(), steps, cycles.data()); });

  const auto counts = cycles.download();
  const double interval =
      static_cast<double>(*std::min_element(counts.begin(), counts.end())) / (steps * chains_per_thread);
  c.metric("issue_interval", interval, "cycles", Better::lower);
  if (chains == 1) c.metric("latency", interval, "cycles", Better::lower);
}

ASSAY_BENCH_TYPES(ilp_analysis, float, double)
    .name("ILPAnalysis")
    .order(20)
    .weight(0.1)
    .choices("chains", {1, 2, 4, 8});

}  // namespace
}  // namespace assay::suite

// The cost of a branch that splits each warp 1 to 32 ways. Every element takes the same one of 32 paths in
// every case; only the grouping of elements into warps changes.
#include "suite/simt/paths.cuh"
#include "suite/simt/residency.cuh"

namespace assay::suite {
namespace {

constexpr int block_size = row_size;
constexpr int paths = 32;
constexpr int steps = 2048;  // the branch itself and the launch are then a few percent of the uniform case

__global__ void __launch_bounds__(block_size)
    many_paths(const float* starts, float* ends, int ways, int length) {
  const std::size_t i = element_among_rows(gpu::thread_index(), ways);
  const float x = starts[i];
  ends[i] = branch_and_follow<paths>(x, PathByRow{paths}(i, x), length);
}

void thread_divergence(Case& c) {
  const int ways = c.get<int>("ways");
  const auto starts = growth_starts<float>(c, occupancy_elements(c, 4, paths * row_size));
  const auto ends = checked_ends(c, starts, PathByRow{paths}, steps);
  const auto launch = [&](int split) {
    many_paths<<<starts.size() / block_size, block_size, 0, c.stream()>>>(starts.data(), ends.data(), split,
                                                                          steps);
  };
  c.trials(5);
  double cost = 1;
  if (ways == 1) {
    c.measure([&] { launch(1); });
  } else {
    cost = c.measure_against([&] { launch(1); }, [&] { launch(ways); });
  }
  if (c.microseconds() > 0) c.metric("cost", cost, "x", Better::lower);
}

ASSAY_BENCH(thread_divergence)
    .name("ThreadDivergence")
    .order(21)
    .weight(0.1)
    .choices("ways", {1, 2, 4, 8, 16, 32});

}  // namespace
}  // namespace assay::suite

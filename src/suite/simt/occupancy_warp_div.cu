// The same work by the number of warps resident on a multiprocessor, with and without a two-way branch. Each
// thread has one dependent chain, so only other warps can fill the wait for a result.
#include <string>

#include "suite/simt/paths.cuh"
#include "suite/simt/residency.cuh"

namespace assay::suite {
namespace {

constexpr int paths = 2;
constexpr int steps = 1024;

__global__ void two_paths(const float* starts, float* ends, std::size_t size, int ways, int length) {
  for (std::size_t thread = gpu::thread_index(); thread < size; thread += gpu::thread_count()) {
    const std::size_t i = element_among_rows(thread, ways);
    const float x = starts[i];
    ends[i] = branch_and_follow<paths>(x, PathByRow{paths}(i, x), length);
  }
}

void occupancy_warp_div(Case& c) {
  const int ways = c.get<std::string>("branch") == "divergent" ? paths : 1;
  const auto starts = growth_starts<float>(c, occupancy_elements(c, 4, paths * row_size));
  const auto ends = checked_ends(c, starts, PathByRow{paths}, steps);
  c.trials(5);

  const auto warps = c.get<std::string>("warps");
  if (warps == "most") {
    tune_kernel(c, starts.size(), two_paths, starts.data(), ends.data(), starts.size(), ways, steps);
    return;
  }
  // One block a multiprocessor, with shared memory that keeps a second out.
  const int block = std::stoi(warps) * c.device().warp_size;
  const int shared_bytes = shared_bytes_admitting(c, two_paths, block, 1);
  c.measure([&] {
    two_paths<<<c.device().multiprocessors, block, shared_bytes, c.stream()>>>(starts.data(), ends.data(),
                                                                               starts.size(), ways, steps);
  });
}

ASSAY_BENCH(occupancy_warp_div)
    .name("OccupancyWarpDiv")
    .order(18)
    .weight(0.15)
    .choices("branch", {"uniform", "divergent"})
    .choices("warps", {"4", "8", "16", "most"});

}  // namespace
}  // namespace assay::suite

// Four ways to hand out tasks of very uneven length, each of which occupies one block.
//   launches  one launch for each wave of tasks, which waits for its longest
//   strided   one resident wave of blocks, each with a fixed share
//   queue     one resident wave of blocks, which take the next task from a counter
//   grid      one launch with a block for each task: the hardware's own queue
#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "assay/assay.hpp"
#include "suite/scheduling/generator.cuh"
#include "suite/simt/residency.cuh"

namespace assay::suite {
namespace {

constexpr int block_size = 256;
constexpr int waves = 8;

struct Tasks {
  const int* steps;
  const State* starts;
  State* ends;
  unsigned count;

  __device__ void run(unsigned task) const {
    const std::size_t i = std::size_t{task} * block_size + threadIdx.x;
    ends[i] = advanced(starts[i], steps[task]);
  }
};

__global__ void one_task_a_block(Tasks tasks, unsigned first) { tasks.run(first + blockIdx.x); }

__global__ void fixed_shares(Tasks tasks) {
  for (unsigned task = blockIdx.x; task < tasks.count; task += gridDim.x) tasks.run(task);
}

__global__ void drain_queue(Tasks tasks, unsigned* taken) {
  __shared__ unsigned next;
  while (true) {
    if (threadIdx.x == 0) next = atomicAdd(taken, 1U);
    __syncthreads();
    const unsigned task = next;
    __syncthreads();
    if (task >= tasks.count) return;
    tasks.run(task);
  }
}

// Most tasks are short, and a few are thirty times longer.
std::vector<int> uneven_steps(std::size_t count, std::uint64_t seed) {
  std::vector<int> steps(count);
  for (std::size_t task = 0; task < count; ++task)
    steps[task] = 64 + static_cast<int>(2048 * std::pow(gpu::random_fraction(seed, task), 8));
  return steps;
}

std::vector<State> ends_on_host(std::vector<State> states, const std::vector<int>& steps) {
  auto first = states.begin();
  for (const int length : steps) first = std::transform(first, first + block_size, first, Jump(length));
  return states;
}

void persistent_threads(Case& c) {
  const auto starts = c.input<State>(occupancy_elements(c, waves, block_size));
  const auto steps = c.input(uneven_steps(starts.size() / block_size, c.seed()));
  const auto ends = c.output<State>(starts.size());
  c.expect(ends, ends_on_host(starts.download(), steps.host()));
  const Tasks tasks{steps.data(), starts.data(), ends.data(), static_cast<unsigned>(steps.size())};
  const unsigned wave = gpu::resident_blocks(drain_queue, block_size, c.device());
  c.items(tasks.count, "tasks");
  c.bytes(0);
  c.cache(Cache::hot);
  c.trials(15);

  const auto variant = c.get<std::string>("variant");
  if (variant == "queue") {
    const auto taken = c.inout(std::vector<unsigned>{0});
    c.expect(taken, tasks.count + wave);  // each block finds the queue empty once
    c.measure([&] { drain_queue<<<wave, block_size, 0, c.stream()>>>(tasks, taken.data()); });
  } else if (variant == "strided") {
    c.measure([&] { fixed_shares<<<wave, block_size, 0, c.stream()>>>(tasks); });
  } else {
    const unsigned batch = variant == "launches" ? wave : tasks.count;
    c.measure([&] {
      for (unsigned first = 0; first < tasks.count; first += batch)
        one_task_a_block<<<std::min(batch, tasks.count - first), block_size, 0, c.stream()>>>(tasks, first);
    });
  }
}

ASSAY_BENCH(persistent_threads)
    .name("PersistentThreads")
    .order(24)
    .weight(0.1)
    .choices("variant", {"launches", "strided", "queue", "grid"});

}  // namespace
}  // namespace assay::suite

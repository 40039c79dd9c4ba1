// The quick forms of the vote and of the memory patterns.
#include "suite/check/screening.hpp"

namespace assay::suite {
namespace {

Record run_vote(const NodeTestRun& run) {
  gpu::Device& device = run.session.device();
  const auto kernels = open_kernels(device);
  Vote vote(*kernels, device.info());
  vote.inject(injection_of(run));
  run.session.warm_up();
  vote.hold(run.setting<std::uint64_t>("seed", 0));
  return vote.record(run.subject);
}

// A job may be on the card, so this leaves it most of the free memory.
Record run_patterns(const NodeTestRun& run) {
  gpu::Device& device = run.session.device();
  const auto kernels = open_kernels(device);
  const std::size_t bytes = device.memory().free_bytes() / 4;
  if (bytes < 4 * device.info().l2_bytes) {
    Record skipped = run.subject;
    skipped.status = Status::skipped;
    skipped.undecided = true;
    skipped.message = "too little memory is free to get past the cache";
    return skipped;
  }
  MemoryTest test(device.memory(), bytes, run.setting<std::uint64_t>("seed", 0));
  finish_cycle(test, *kernels);
  return test.record(run.subject);
}

[[maybe_unused]] const bool is_added =
    add_node_test(vote_name, run_vote) && add_node_test(pattern_test_name, run_patterns);

}  // namespace

Injection injection_of(const NodeTestRun& run) {
  const auto seed = run.setting<std::uint64_t>("seed", 0);
  const auto below = [seed](unsigned count) {
    return static_cast<unsigned>(gpu::random_bits(seed, count) % count);
  };
  return {static_cast<Unit>(run.setting("faulty_unit", 0)),
          {run.setting("faulty_multiprocessor", -1), below(Work::threads), static_cast<int>(below(4096)),
           1U << below(32)}};
}

void finish_cycle(MemoryTest& test, Kernels& kernels) {
  constexpr std::size_t bytes_a_launch = std::size_t{4} << 30U;
  while (!test.has_given_a_cycle() && !test.has_found_wrong()) {
    const Launch launch{{Unit::fp32, 0, 0}, 1, test.next(bytes_a_launch)};
    kernels.queue(launch);
    test.count(launch.stretch, kernels.take().damage);
  }
}

}  // namespace assay::suite

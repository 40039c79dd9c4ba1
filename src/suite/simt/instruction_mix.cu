// The same number of steps in different proportions of three kinds: a multiply-add, a scattered load from a
// table in the L1 cache, and a short loop whose length differs between lanes.
#include <cstdint>
#include <string>
#include <vector>

#include "assay/assay.hpp"
#include "suite/simt/residency.cuh"

namespace assay::suite {
namespace {

using Word = std::uint32_t;

constexpr int block_size = 256;
constexpr int steps_in_a_round = 48;
constexpr int rounds = 16;
constexpr int table_bits = 10;
constexpr unsigned distinct_starts = 1021;  // a prime, so that neighbouring warps differ
constexpr Word multiplier = 1664525;
constexpr Word increment = 1013904223;

// The factor is an argument: given constants, the compiler would fold many multiply-adds into one.
template <int Loads, int Branches>
__global__ void __launch_bounds__(block_size)
    mix(const Word* starts, const Word* __restrict__ table, Word* ends, Word factor, int length) {
  Word x = starts[gpu::thread_index() % distinct_starts];
#pragma unroll 1
  for (int round = 0; round < length; ++round) {
#pragma unroll
    for (int i = 0; i < steps_in_a_round - Loads - Branches; ++i) x = x * factor + increment;
#pragma unroll
    for (int i = 0; i < Loads; ++i) x += table[x >> (32U - table_bits)];
#pragma unroll
    for (int i = 0; i < Branches; ++i) {
#pragma unroll 1
      for (Word turns = x >> 30U; turns > 0; --turns) x = x * factor + turns;
    }
  }
  ends[gpu::thread_index()] = x;
}

Word end_on_host(Word x, const std::vector<Word>& table, int loads, int branches) {
  for (int step = 0; step < rounds * steps_in_a_round; ++step) {
    const int left_in_round = steps_in_a_round - step % steps_in_a_round;
    if (left_in_round > loads + branches) {
      x = x * multiplier + increment;
    } else if (left_in_round > branches) {
      x += table[x >> (32U - table_bits)];
    } else {
      for (Word turns = x >> 30U; turns > 0; --turns) x = x * multiplier + turns;
    }
  }
  return x;
}

template <int Loads, int Branches>
void measure_mix(Case& c) {
  const auto starts = c.input<Word>(distinct_starts);
  const auto table = c.input<Word>(1U << table_bits);
  const auto ends = c.output<Word>(occupancy_elements(c, 2, block_size));
  std::vector<Word> expected(ends.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    expected[i] = i < distinct_starts ? end_on_host(starts.host()[i], table.host(), Loads, Branches)
                                      : expected[i - distinct_starts];
  }
  c.expect(ends, expected);
  c.items(static_cast<double>(ends.size()) * rounds * steps_in_a_round, "steps");
  c.metric("loads", 100.0 * Loads / steps_in_a_round, "%");
  c.metric("branches", 100.0 * Branches / steps_in_a_round, "%");
  c.bytes(0);
  c.cache(Cache::hot);
  c.measure([&] {
    mix<Loads, Branches><<<ends.size() / block_size, block_size, 0, c.stream()>>>(
        starts.data(), table.data(), ends.data(), multiplier, rounds);
  });
}

void instruction_mix(Case& c) {
  const auto heavy_in = c.get<std::string>("mix");
  if (heavy_in == "arithmetic") measure_mix<1, 1>(c);
  if (heavy_in == "memory") measure_mix<steps_in_a_round - 2, 1>(c);
  if (heavy_in == "branch") measure_mix<1, steps_in_a_round - 2>(c);
  if (heavy_in == "balanced") measure_mix<steps_in_a_round / 3, steps_in_a_round / 3>(c);
}

ASSAY_BENCH(instruction_mix)
    .name("InstructionMix")
    .order(31)
    .weight(0.1)
    .choices("mix", {"arithmetic", "memory", "branch", "balanced"});

}  // namespace
}  // namespace assay::suite

// The latency of the near and the far half of L2. On NVIDIA's large chips every line has its home in one
// half, and each multiprocessor is wired to one half. That half keeps a copy of a far line once it is read,
// so MemoryLatency sees only the near time. Here one thread on each multiprocessor times single accesses to
// lines that no copy serves, and the times fall into two groups.
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "assay/assay.hpp"
#include "assay/record.hpp"
#include "gpu/kernel.cuh"
#include "suite/common/drift.hpp"

namespace assay::suite {
namespace {

#if !ASSAY_HIP

using Word = std::uint32_t;

constexpr unsigned hops = 128;  // of each block, round a ring of its own
constexpr unsigned line_words = 32;
// The low bits of a line's first word give the place of the next line's. An atomic adds to the bits above.
constexpr Word one_visit = 1U << 28U;

__device__ Word visit(Word* word) { return atomicAdd(word, one_visit); }
__device__ Word load(Word* word) { return __ldcg(word); }

// An atomic is done at the line's home, so the first lap leaves each line there, and nowhere else.
template <Word (*Access)(Word*)>
__global__ void time_hops(Word* words, const Word* starts, Word* trails, unsigned* cycles) {
  __shared__ volatile std::uintptr_t ready;
  Word word = starts[blockIdx.x];
  for (unsigned hop = 0; hop < hops; ++hop) word = visit(words + word % one_visit);
  Word trail = 0;
#pragma unroll 1
  for (unsigned hop = 0; hop < hops; ++hop) {
    // Each store waits for its value, and the clock for the store.
    Word* const address = words + word % one_visit;
    ready = reinterpret_cast<std::uintptr_t>(address);
    const long long start = clock64();
    word = Access(address);
    ready = word;
    cycles[blockIdx.x * hops + hop] = static_cast<unsigned>(clock64() - start);
    trail = trail * 31 + word;
  }
  trails[blockIdx.x] = trail;
}

struct Groups {
  double near;
  double far;
  double far_share;
};

// Splits the times where that explains most of their variance (Otsu's method). The slowest hundredth is left
// out first, since a few of those have waited for the DRAM or for a page's address.
Groups groups_of(std::vector<unsigned> times) {
  std::sort(times.begin(), times.end());
  times.resize(times.size() - times.size() / 100);
  const auto count = static_cast<double>(times.size());
  const double total = std::accumulate(times.begin(), times.end(), 0.0);
  Groups best{total / count, total / count, 0};
  const auto variance_between = [](const Groups& groups) {
    return groups.far_share * (1 - groups.far_share) * (groups.far - groups.near) *
           (groups.far - groups.near);
  };
  double below = 0;
  for (std::size_t near = 1; near < times.size(); ++near) {
    below += times[near - 1];
    const Groups split{below / near, (total - below) / (count - near), 1 - near / count};
    if (variance_between(split) > variance_between(best)) best = split;
  }
  return best;
}

void report(Case& c, const std::vector<unsigned>& times, const Drift& drift) {
  const Groups groups = groups_of(times);
  c.metric("latency", groups.near, "cycles", Better::lower, drift.percent);
  c.metric("far_latency", groups.far, "cycles", Better::lower, drift.percent);
  c.metric("far_share", 100 * groups.far_share, "%");

  constexpr unsigned bins = 100;
  constexpr unsigned bin_cycles = 10;
  std::vector<double> edges(bins);
  std::vector<double> shares(bins);
  for (unsigned bin = 0; bin < bins; ++bin) edges[bin] = bin * bin_cycles;
  for (const unsigned time : times) shares[std::min(time / bin_cycles, bins - 1)] += 100.0 / times.size();
  c.series({"cycles", edges, "cycles", "latency"});
  c.series({"accesses", shares, "%", "Accesses to L2 by their latency"});
}

void l2_partitions(Case& c) {
  const DeviceInfo& device = c.device();
  if (device.architecture != "sm_80" && device.architecture != "sm_90" && gpu::major_capability(device) != 10)
    c.skip("only NVIDIA's data-centre chips since the A100 are known to have L2 in two halves");
  const bool is_atomic = c.get<std::string>("access") == "atomic";
  const unsigned blocks = device.multiprocessors;
  std::vector<Word> places(blocks * hops);
  for (std::size_t line = 0; line < places.size(); ++line) places[line] = line * line_words;
  std::shuffle(places.begin(), places.end(), std::mt19937(c.seed()));

  std::vector<Word> before(places.size() * line_words);
  std::vector<Word> after(before.size());
  std::vector<Word> firsts(blocks);
  std::vector<Word> expected(blocks);
  for (std::size_t i = 0; i < places.size(); ++i) {
    const std::size_t block = i / hops;
    const Word next = places[block * hops + (i + 1) % hops];
    firsts[block] = next;  // the last line leads back to the first
    before[places[i]] = next;
    after[places[i]] = next + (is_atomic ? 2 : 1) * one_visit;
    expected[block] = expected[block] * 31 + next + one_visit;
  }
  const auto words = c.inout(before);
  const auto starts = c.input(firsts);
  const auto trails = c.output<Word>(blocks);
  const auto cycles = c.scratch<unsigned>(places.size());
  c.expect(words, after);
  c.expect(trails, expected);
  c.bytes(0);
  c.cache(Cache::hot);
  c.trials(5);
  constexpr Drift drift{6, "cards differ in the distance to L2"};
  drift.declare(c);
  const auto kernel = is_atomic ? time_hops<visit> : time_hops<load>;
  c.measure([&] {
    kernel<<<blocks, 1, 0, c.stream()>>>(words.data(), starts.data(), trails.data(), cycles.data());
  });
  report(c, cycles.download(), drift);
}

#else

void l2_partitions(Case& c) { c.skip("only NVIDIA's cards are known to have L2 in two halves"); }

#endif

ASSAY_BENCH(l2_partitions).name("L2Partitions").order(61).weight(0.05).choices("access", {"load", "atomic"});

}  // namespace
}  // namespace assay::suite

// Clusters of blocks, which can read each other's shared memory. Each block has a multiprocessor to itself,
// and reads the table of the next block in its cluster.
//   latency    one thread follows pointers through that table
//   bandwidth  all threads read it again and again
//   barrier    each thread passes a value to the next block, across the cluster's barrier
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "assay/assay.hpp"
#include "suite/common/drift.hpp"
#include "suite/common/repeated.cuh"
#include "suite/hopper/requirements.cuh"

namespace assay::suite {
namespace {

#if ASSAY_BUILDS_HOPPER_CODE

using Word = std::uint32_t;

constexpr unsigned table_words = 16384;
constexpr unsigned readers = 1024;
constexpr unsigned passes = 255;  // an odd number keeps every bit of the sums
constexpr unsigned hops = 512;
constexpr unsigned exchangers = 256;
constexpr unsigned rounds = 128;
constexpr Word multiplier = 1664526;  // even, which makes a round invertible

extern __shared__ uint4 shared_packets[];

__device__ Word* own_table() { return reinterpret_cast<Word*>(shared_packets); }

// Every cluster does the same work.
struct Job {
  const Word* values;  // as many for each block of a cluster
  unsigned cluster_size;
  Word* results;
  long long* cycles;  // of each cluster

  __device__ unsigned rank() const { return blockIdx.x % cluster_size; }
  __device__ unsigned cluster() const { return blockIdx.x / cluster_size; }

  // Returns the address that the whole cluster has for the table of the block this far ahead.
  __device__ unsigned table_ahead(unsigned blocks) const {
    // NOLINTNEXTLINE(misc-const-correctness): the assembly writes it
    unsigned address = tensor::shared_address(own_table());
    asm volatile("mapa.shared::cluster.u32 %0, %0, %1;"
                 : "+r"(address)
                 : "r"((rank() + blocks) % cluster_size));
    return address;
  }
};

__device__ Word word_at(unsigned address) {
  asm volatile("ld.volatile.shared::cluster.u32 %0, [%0];" : "+r"(address) : : "memory");
  return address;
}

__device__ Word sum_of_four_at(unsigned address) {
  uint4 words;  // NOLINT(misc-const-correctness): the assembly writes it
  asm volatile("ld.volatile.shared::cluster.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
               : "r"(address)
               : "memory");
  return words.x + words.y + words.z + words.w;
}

// A block must not end while another reads its memory, so these kernels end at a barrier.

// The table holds addresses, so that a hop needs no arithmetic. Only a cluster's first block follows them.
__global__ void __launch_bounds__(readers) chase(Job job) {
  if constexpr (compiling_for_hopper) {
    const unsigned own = job.table_ahead(0);
    for (unsigned i = threadIdx.x; i < table_words; i += readers)
      own_table()[i] = own + job.values[job.rank() * table_words + i] * sizeof(Word);
    hopper::sync_cluster();
    if (job.rank() == 0 && threadIdx.x == 0) {
      const unsigned first = job.table_ahead(1);
      unsigned at = first;
      const long long start = clock64();
#pragma unroll 16
      for (unsigned hop = 0; hop < hops; ++hop) at = word_at(at);
      job.cycles[job.cluster()] = clock64() - start;
      job.results[job.cluster()] = (at - first) / sizeof(Word);
    }
    hopper::sync_cluster();
  }
}

__global__ void __launch_bounds__(readers) read_table(Job job) {
  if constexpr (compiling_for_hopper) {
    for (unsigned i = threadIdx.x; i < table_words; i += readers)
      own_table()[i] = job.values[job.rank() * table_words + i];
    hopper::sync_cluster();
    const unsigned column = job.table_ahead(1) + threadIdx.x * sizeof(uint4);
    Word sum = 0;
#pragma unroll 3
    for (unsigned pass = 0; pass < passes; ++pass) {
#pragma unroll
      for (unsigned i = 0; i < table_words; i += 4 * readers)
        sum += sum_of_four_at(column + i * sizeof(Word));
    }
    job.results[gpu::thread_index()] = sum;
    hopper::sync_cluster();
  }
}

// Rounds use two rows of the table in turn, so one barrier a round is enough.
__global__ void __launch_bounds__(exchangers) exchange(Job job) {
  if constexpr (compiling_for_hopper) {
    Word x = job.values[job.rank() * exchangers + threadIdx.x];
    const unsigned next = job.table_ahead(1);
    hopper::sync_cluster();
    const long long start = clock64();
#pragma unroll 2
    for (unsigned round = 0; round < rounds; ++round) {
      const unsigned slot = round % 2 * exchangers + threadIdx.x;
      own_table()[slot] = x;
      hopper::sync_cluster();
      x = x * multiplier + word_at(next + slot * sizeof(Word));
    }
    if (job.rank() == 0 && threadIdx.x == 0) job.cycles[job.cluster()] = clock64() - start;
    job.results[gpu::thread_index()] = x;
    hopper::sync_cluster();
  }
}

// Runs as many clusters as the card holds at once. `expected` has the results of one. Returns each one's
// cycles.
std::vector<long long> measure_clusters(Case& c, void (*kernel)(Job), unsigned threads,
                                        const Buffer<Word>& values, const std::vector<Word>& expected) {
  require_hopper(c, kernel, "clusters");
  const auto size = c.get<unsigned>("blocks");
  const int shared_bytes = gpu::most_shared_bytes_a_block(c.device());  // which keeps a second block out
  gpu::allow_shared_bytes(reinterpret_cast<const void*>(kernel), shared_bytes);
  cudaLaunchAttribute shape{};
  shape.id = cudaLaunchAttributeClusterDimension;
  shape.val.clusterDim = {size, 1, 1};
  cudaLaunchConfig_t launch{dim3(size), dim3(threads), static_cast<std::size_t>(shared_bytes),
                            c.stream(), &shape,        1};
  int clusters = 0;
  GPU_CALL(OccupancyMaxActiveClusters, &clusters, kernel, &launch);
  if (clusters == 0) c.skip("the card has no room for such a cluster");
  clusters = std::min(clusters, gpu::divide_up(c.device().multiprocessors, static_cast<int>(size)));
  launch.gridDim = clusters * size;

  const auto results = c.output<Word>(clusters * expected.size());
  const auto cycles = c.scratch<long long>(clusters);
  c.expect(results, repeated(c, c.input(expected), results.size()));
  c.metric("multiprocessors", launch.gridDim.x);
  c.bytes(0);
  c.cache(Cache::hot);
  c.trials(5);
  const Job job{values.data(), size, results.data(), cycles.data()};
  c.measure([&] { GPU_CALL(LaunchKernelEx, &launch, kernel, job); });
  return cycles.download();
}

// A cluster stays within one group of multiprocessors, and the groups' sizes differ from chip to chip.
constexpr Drift grouping_drift{15, "cards differ in how their multiprocessors are grouped"};

void report_latency(Case& c, const std::vector<long long>& cycles, unsigned steps) {
  const double total = std::accumulate(cycles.begin(), cycles.end(), 0.0);
  c.metric("latency", total / static_cast<double>(cycles.size() * steps), "cycles", Better::lower,
           grouping_drift.percent);
}

void measure_latency(Case& c, unsigned size) {
  // A table is one ring, of the generator 5 i + odd, and no two are alike.
  std::vector<Word> tables(size * table_words);
  for (std::size_t i = 0; i < tables.size(); ++i)
    tables[i] = (5 * i + 2 * (c.seed() + i / table_words) + 1) % table_words;
  Word end = 0;
  for (unsigned hop = 0; hop < hops; ++hop) end = tables[table_words + end];
  report_latency(c, measure_clusters(c, chase, readers, c.input(tables), {end}), hops);
}

void measure_bandwidth(Case& c, unsigned size) {
  const auto tables = c.input<Word>(size * table_words);
  const std::vector<Word>& words = tables.host();
  std::vector<Word> sums(size * readers);
  for (std::size_t i = 0; i < words.size(); ++i)
    sums[(i / table_words + size - 1) % size * readers + i / 4 % readers] += passes * words[i];
  const std::size_t clusters = measure_clusters(c, read_table, readers, tables, sums).size();
  c.bytes(static_cast<double>(clusters * tables.bytes() * passes), 0);
}

void measure_barrier(Case& c, unsigned size) {
  const auto starts = c.input<Word>(size * exchangers);
  std::vector<Word> ends = starts.host();
  for (unsigned round = 0; round < rounds; ++round) {
    const std::vector<Word> before = ends;
    for (std::size_t i = 0; i < ends.size(); ++i)
      ends[i] = before[i] * multiplier + before[(i + exchangers) % ends.size()];
  }
  report_latency(c, measure_clusters(c, exchange, exchangers, starts, ends), rounds);
}

void clusters(Case& c) {
  const auto what = c.get<std::string>("measure");
  const auto size = c.get<unsigned>("blocks");
  grouping_drift.declare(c);
  if (what == "latency") measure_latency(c, size);
  if (what == "bandwidth") measure_bandwidth(c, size);
  if (what == "barrier") measure_barrier(c, size);
}

#else

void clusters(Case& c) { skip_for_this_build(c); }

#endif

ASSAY_BENCH(clusters)
    .name("Clusters")
    .order(58)
    .weight(0.1)
    .choices("measure", {"latency", "bandwidth", "barrier"})
    .choices("blocks", {2, 4, 8});

}  // namespace
}  // namespace assay::suite

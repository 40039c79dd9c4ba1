// Useful bandwidth by working set and stride. The card reads one word in every `stride` bytes of the set, lap
// after lap. A set that outgrows a cache evicts itself, and a stride wastes the rest of each line.
#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "assay/assay.hpp"
#include "assay/record.hpp"
#include "suite/common/drift.hpp"
#include "suite/common/launch.cuh"
#include "suite/memory/size_label.hpp"

namespace assay::suite {
namespace {

using gpu::thread_count;
using gpu::thread_index;
using Word = std::uint32_t;
// A word can be read a multiple of 512 times, so a sum of 32 bits would lose its top nine.
using Sum = unsigned long long;

constexpr int block_size = 1024;
constexpr int loads_in_flight = 16;
constexpr unsigned sector_bytes = 32;
constexpr std::size_t least_traffic = std::size_t{1} << 30U;

// A group of threads reads a run of words at fixed distances, so that working out addresses is never the
// limit. No run is longer than the smallest set. The set's size is a power of two, so an offset may overflow.
template <unsigned stride>
__global__ void __launch_bounds__(block_size)
    lap(const char* __restrict__ set, unsigned last_byte, unsigned rounds, Sum* total) {
  constexpr unsigned group = 32;
  const auto thread = static_cast<unsigned>(thread_index());
  unsigned offset = (thread / group * group * loads_in_flight + thread % group) * stride;
  Sum sum = 0;
  for (unsigned round = 0; round < rounds; ++round) {
    const auto* run = reinterpret_cast<const Word*>(set + (offset & last_byte));
    for (unsigned k = 0; k < loads_in_flight; ++k) sum += run[k * group * stride / sizeof(Word)];
    offset += gridDim.x * block_size * loads_in_flight * stride;
  }
  sum = gpu::block_sum(sum);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

// Weighs each word by the number of times that it is read.
__global__ void reference_sum(const Word* set, std::size_t words_read, std::size_t words_apart,
                              std::size_t loads, Sum* total) {
  const std::size_t laps = loads / words_read;
  const std::size_t rest = loads % words_read;
  Sum sum = 0;
  for (std::size_t i = thread_index(); i < words_read; i += thread_count())
    sum += set[i * words_apart] * static_cast<Sum>(laps + (i < rest ? 1 : 0));
  atomicAdd(total, sum);
}

template <unsigned stride>
void measure_stride(Case& c) {
  const std::size_t bytes = labelled_bytes(c.get<std::string>("set"));
  // With an odd number of blocks, each meets the whole set and cannot keep a share of its own in L1.
  const int blocks = (c.device().multiprocessors - 1) | 1;
  const std::size_t loads_a_round = static_cast<std::size_t>(blocks) * block_size * loads_in_flight;
  const std::size_t rounds =
      gpu::divide_up(std::max(bytes / stride, least_traffic / std::min(stride, sector_bytes)), loads_a_round);
  const std::size_t loads = rounds * loads_a_round;

  const auto set = c.input<Word>(bytes / sizeof(Word));
  const auto total = c.inout(std::vector<Sum>{0});
  const auto expected = c.scratch<Sum>(1);
  launch_plainly(c, reference_sum, set.data(), bytes / stride, stride / sizeof(Word), loads, expected.data());
  c.expect(total, expected);
  c.cache(Cache::hot);
  c.trials(5);
  if (bytes == std::size_t{1} << 26U) c.drift(7, "the share of the set that stays in L2");
  if (bytes == std::size_t{1} << 30U) dram_drift(stride == 128 ? 6 : 4).declare(c);
  c.bytes(static_cast<double>(loads * sizeof(Word)), 0);
  c.measure([&] {
    lap<stride><<<blocks, block_size, 0, c.stream()>>>(reinterpret_cast<const char*>(set.data()), bytes - 1,
                                                       rounds, total.data());
  });
}

void cache_thrash(Case& c) {
  const auto stride = c.get<int>("stride");
  if (stride == 4) measure_stride<4>(c);
  if (stride == 32) measure_stride<32>(c);
  if (stride == 128) measure_stride<128>(c);
}

ASSAY_BENCH(cache_thrash)
    .name("CacheThrashConf")
    .order(32)
    .weight(0.1)
    .choices("stride", {4, 32, 128})
    .choices("set", size_labels({16, 20, 24, 26, 30}))
    .plot({PlotSpec::Type::working_set, "bandwidth", "set", "Bandwidth by working set",
           "Useful bytes read, by the stride in bytes"});

}  // namespace
}  // namespace assay::suite

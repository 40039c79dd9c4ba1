// One latency-bound kernel, held below full occupancy in three ways: by blocks of one warp, by registers and
// by shared memory. Each warp hops through a table in the L2 cache, so the rate follows the resident warps.
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "assay/assay.hpp"
#include "suite/common/launch.cuh"
#include "suite/simt/residency.cuh"

namespace assay::suite {
namespace {

using Word = std::uint32_t;

constexpr int hops = 64;
constexpr int largest_block = 1024;
// These and the kernel's own registers come near the most that the largest block may have: 64, or on AMD's
// cards 128.
constexpr int ballast_registers = GPU_EITHER(52, 112);

// Never runs, but the compiler must give the kernel the registers for it.
template <int Registers>
__device__ void hold_registers(volatile Word* never) {
  if (never == nullptr) return;
  Word held[Registers];
#pragma unroll
  for (Word& value : held) value = *never;
#pragma unroll
  for (const Word value : held) *never = value;
}

template <int Ballast>
__global__ void __launch_bounds__(largest_block, 1)
    hop(const Word* table, Word mask, Word* ends, std::size_t size, volatile Word* never) {
  hold_registers<Ballast>(never);
  for (std::size_t i = gpu::thread_index(); i < size; i += gpu::thread_count()) {
    const auto walk = static_cast<Word>(i / warpSize);
    Word at = walk;
    auto trail = static_cast<Word>(i);  // it keeps the bits of each word that the mask drops
#pragma unroll 1
    for (int done = 0; done < hops; ++done) {
      at = table[at & mask] + walk;  // adding `walk` keeps walks that meet apart
      trail += at;
    }
    ends[i] = trail;
  }
}

std::vector<Word> ends_on_host(const std::vector<Word>& table, std::size_t size, std::size_t warp) {
  std::vector<Word> at(size / warp);
  std::iota(at.begin(), at.end(), 0);
  std::vector<Word> trails(at.size());
  const std::size_t mask = table.size() - 1;
  for (int done = 0; done < hops; ++done) {
    for (Word walk = 0; walk < at.size(); ++walk) {
      at[walk] = table[at[walk] & mask] + walk;
      trails[walk] += at[walk];
    }
  }
  std::vector<Word> ends(size);
  for (std::size_t i = 0; i < size; ++i) ends[i] = trails[i / warp] + static_cast<Word>(i);
  return ends;
}

// Returns a power of two, for a table of at most half of L2 and at most 4 MiB, which is far beyond L1.
std::size_t table_words(const DeviceInfo& device) {
  std::size_t words = std::size_t{1} << 20U;
  if (device.l2_bytes == 0) return words / 2;  // older versions of HIP do not tell
  while (words > 1024 && words * sizeof(Word) > device.l2_bytes / 2) words /= 2;
  return words;
}

void occupancy_limiting(Case& c) {
  const DeviceInfo& device = c.device();
  const auto table = c.input<Word>(table_words(device));
  const auto ends = c.output<Word>(occupancy_elements(c, 4, device.warp_size));
  c.expect(ends, ends_on_host(table.host(), ends.size(), device.warp_size));
  c.items(static_cast<double>(ends.size()) / device.warp_size * hops, "hops");
  c.bytes(0);
  c.cache(Cache::hot);
  c.trials(5);

  const auto limit = c.get<std::string>("limit");
  const auto kernel = limit == "registers" ? hop<ballast_registers> : hop<1>;
  int shared_bytes = 0;
  const auto prepare_wave = [&](int block) {
    if (limit == "shared") {
      const int half = std::max(1, device.max_threads_per_multiprocessor / 2 / block);
      shared_bytes = shared_bytes_admitting(c, kernel, block, half);
    }
    const int blocks = blocks_per_multiprocessor(device, kernel, block, shared_bytes);
    report_occupancy(c, blocks * block);
    return blocks * device.multiprocessors;
  };
  const auto launch = [&](Shape shape) {
    kernel<<<shape.grid, shape.block, shared_bytes, c.stream()>>>(
        table.data(), static_cast<Word>(table.size() - 1), ends.data(), ends.size(), nullptr);
  };
  if (limit == "block") {
    const Shape shape{static_cast<unsigned>(prepare_wave(device.warp_size)),
                      static_cast<unsigned>(device.warp_size)};
    c.sweep({{"block", device.warp_size}, {"grid", "wave"}}, [&] { launch(shape); });
  } else {
    tune_shapes(c, ends.size(), prepare_wave, launch);
  }
}

ASSAY_BENCH(occupancy_limiting)
    .name("OccupancyLimiting")
    .order(39)
    .weight(0.4)
    .choices("limit", {"none", "block", "registers", "shared"});

}  // namespace
}  // namespace assay::suite

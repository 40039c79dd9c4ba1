// One kernel, compiled under falling register caps. It keeps 72 values alive; those that no longer fit spill
// to local memory, while more warps become resident.
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "assay/assay.hpp"
#include "suite/common/compiler_hints.cuh"
#include "suite/common/repeated.cuh"
#include "suite/simt/residency.cuh"

#if defined(__NVCC__) && CUDART_VERSION >= 12040
#define ASSAY_REGISTER_CAP(count) __maxnreg__(count)
#define ASSAY_CAN_CAP_REGISTERS 1
#elif ASSAY_HIP
// AMD's compiler takes the number of wavefronts that must fit in a register file, of 32,768 words.
#define ASSAY_REGISTER_CAP(count) \
  __launch_bounds__(block_size)   \
      __attribute__((amdgpu_waves_per_eu(32768 / gpu::warp_size / std::max(count, least_amd_cap))))
#define ASSAY_CAN_CAP_REGISTERS 1
#else
#define ASSAY_REGISTER_CAP(count)
#define ASSAY_CAN_CAP_REGISTERS 0
#endif

namespace assay::suite {
namespace {

using Word = std::uint32_t;

constexpr int block_size = 128;
constexpr int live_values = 72;
constexpr int rounds = 64;
constexpr int ample_cap = 128;
constexpr int least_amd_cap = 64;
constexpr Word multiplier = 1664525;         // odd, so a round loses no bits
constexpr std::size_t distinct_seeds = 127;  // a prime, so that neighbouring warps differ

// A round spreads a flipped top bit to other values' top bits. Without the rotation, those would often
// cancel.
ASSAY_HOST_DEVICE Word digested(Word digest, Word value) { return (digest << 7U | digest >> 25U) + value; }

template <int Cap>
__global__ void ASSAY_REGISTER_CAP(Cap) stir(const Word* seeds, Word* digests, int length) {
  const Word seed = seeds[gpu::thread_index()];
  Word x[live_values];
#pragma unroll
  for (int i = 0; i < live_values; ++i) x[i] = seed + i;
#pragma unroll 1
  for (int round = 0; round < length; ++round) {
    // AMD's integer multiply-add would take two registers for each value.
#pragma unroll
    for (int i = 0; i < live_values; ++i) x[i] = opaque(x[i] * multiplier) + x[(i + 1) % live_values];
  }
  Word digest = 0;
#pragma unroll
  for (const Word value : x) digest = digested(digest, value);
  digests[gpu::thread_index()] = digest;
}

Word digest_on_host(Word seed) {
  std::vector<Word> x(live_values);
  std::iota(x.begin(), x.end(), seed);
  for (int step = 0; step < rounds * live_values; ++step)
    x[step % live_values] = x[step % live_values] * multiplier + x[(step + 1) % live_values];
  Word digest = 0;
  for (const Word value : x) digest = digested(digest, value);
  return digest;
}

auto kernel_for(int cap) {
  switch (cap) {
    case 32:
      return stir<32>;
    case 48:
      return stir<48>;
    case 64:
      return stir<64>;
    default:
      return stir<ample_cap>;
  }
}

void register_pressure(Case& c) {
  const int cap = c.get<int>("cap");
  if (ASSAY_CAN_CAP_REGISTERS == 0 && cap != ample_cap) c.skip("a register cap needs CUDA 12.4 or later");
  if (ASSAY_HIP != 0 && cap < least_amd_cap)
    c.skip("AMD's cards reach full occupancy at 64 registers, the compiler's lowest cap");
  const auto kernel = kernel_for(cap);
  const auto distinct = c.input<Word>(distinct_seeds);
  const auto seeds = repeated(c, distinct, occupancy_elements(c, 2, block_size));
  std::vector<Word> expected = distinct.host();
  for (Word& value : expected) value = digest_on_host(value);
  const auto digests = c.output<Word>(seeds.size());
  c.expect(digests, repeated(c, c.input(expected), seeds.size()));

  GPU(FuncAttributes) attributes{};
  GPU_CALL(FuncGetAttributes, &attributes, reinterpret_cast<const void*>(kernel));
  c.metric("registers", attributes.numRegs);
  c.metric("spilled", attributes.localSizeBytes, "B", Better::lower);
  report_occupancy(c, blocks_per_multiprocessor(kernel, block_size) * block_size);
  c.items(static_cast<double>(seeds.size()) * rounds * live_values, "steps");
  c.bytes(0);
  c.cache(Cache::hot);
  c.trials(5);
  c.measure([&] {
    kernel<<<seeds.size() / block_size, block_size, 0, c.stream()>>>(seeds.data(), digests.data(), rounds);
  });
}

ASSAY_BENCH(register_pressure)
    .name("RegisterPressure")
    .order(26)
    .weight(0.1)
    .choices("cap", {ample_cap, 64, 48, 32});

}  // namespace
}  // namespace assay::suite

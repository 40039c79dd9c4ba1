// What locality is worth to the texture cache. Both orders run the same code and fetch every texel equally
// often: `coherent` gives a warp neighbouring texels, and `scattered` ones that are far apart. The three
// textures suit the L1 cache, the L2 cache and the DRAM of a large card.
#include <string>

#include "assay/assay.hpp"
#include "suite/common/drift.hpp"
#include "suite/common/launch.cuh"
#include "suite/graphics/fetch.cuh"
#include "suite/graphics/texture.hpp"

namespace assay::suite {
namespace {

constexpr unsigned block_size = 256;
constexpr unsigned fetches_in_a_thread = 16;
constexpr unsigned largest_side = 8192;
constexpr unsigned threads = largest_side * largest_side / fetches_in_a_thread;
// Odd, so its multiples reach each texel once.
constexpr unsigned scattering_stride = 0x9e3779b1;
// Texels are numbered down strips of this width, so that consecutive ones form a patch and not a line.
constexpr unsigned strip_width = 16;

struct Texel {
  unsigned x;
  unsigned y;
};

template <unsigned Side>
__device__ Texel texel_for(unsigned thread, unsigned fetch, unsigned stride) {
  const unsigned turn =
      (thread / block_size * fetches_in_a_thread + fetch) * block_size + thread % block_size;
  const unsigned number = turn * stride % (Side * Side);
  return {number / (strip_width * Side) * strip_width + number % strip_width, number / strip_width % Side};
}

// Adding up the texels' bits as integers loses none of them.
template <unsigned Side>
__global__ void fetch_texels(GPU(TextureObject_t) texture, unsigned stride, unsigned* sums) {
  const auto thread = static_cast<unsigned>(gpu::thread_index());
  unsigned sum = 0;
#pragma unroll
  for (unsigned fetch = 0; fetch < fetches_in_a_thread; ++fetch) {
    const Texel texel = texel_for<Side>(thread, fetch, stride);
    sum += gpu::bit_cast<unsigned>(fetch_texel(texture, (texel.x + 0.5F) / Side, (texel.y + 0.5F) / Side));
  }
  sums[thread] = sum;
}

template <unsigned Side>
__global__ void reference_sums(const float* texels, unsigned stride, unsigned* sums) {
  for (std::size_t thread = gpu::thread_index(); thread < threads; thread += gpu::thread_count()) {
    unsigned sum = 0;
    for (unsigned fetch = 0; fetch < fetches_in_a_thread; ++fetch) {
      const Texel texel = texel_for<Side>(static_cast<unsigned>(thread), fetch, stride);
      sum += gpu::bit_cast<unsigned>(texels[texel.y * Side + texel.x]);
    }
    sums[thread] = sum;
  }
}

template <unsigned Side>
void measure_side(Case& c) {
  const unsigned stride = c.get<std::string>("order") == "scattered" ? scattering_stride : 1;
  const Texture texture(c, Side, Filtering::point);
  const auto sums = c.output<unsigned>(threads);
  const auto expected = c.scratch<unsigned>(threads);
  launch_plainly(c, reference_sums<Side>, texture.texels().values, stride, expected.data());
  c.expect(sums, expected);
  c.items(threads * fetches_in_a_thread, "texels");
  c.bytes(0);
  c.cache(Cache::hot);
  c.trials(7);
  if (Side == largest_side && stride != 1) dram_drift(14).declare(c);
  c.measure([&] {
    fetch_texels<Side>
        <<<threads / block_size, block_size, 0, c.stream()>>>(texture.object(), stride, sums.data());
  });
}

void texture_cache_eff(Case& c) {
  const auto size = c.get<std::string>("texture");
  if (size == "16KiB") measure_side<64>(c);
  if (size == "4MiB") measure_side<1024>(c);
  if (size == "256MiB") measure_side<largest_side>(c);
}

ASSAY_BENCH(texture_cache_eff)
    .name("TextureCacheEff")
    .order(25)
    .weight(0.1)
    .choices("texture", {"16KiB", "4MiB", "256MiB"})
    .choices("order", {"coherent", "scattered"});

}  // namespace
}  // namespace assay::suite

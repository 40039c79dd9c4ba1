#include <cmath>

#include "suite/common/launch.cuh"
#include "suite/graphics/texture.hpp"

namespace assay::suite {
namespace {

// Texels that are blended are whole numbers of 8 bits, which every filter blends exactly. Others have full
// mantissas. Each level after the first is the mean of four texels of the one before, rounded down.
__global__ void fill_level(Texels texels, int level, bool is_blended, std::uint64_t seed) {
  const int side = texels.side >> level;
  for (std::size_t i = gpu::thread_index(); i < static_cast<std::size_t>(side) * side;
       i += gpu::thread_count()) {
    if (level == 0) {
      const double value = 256 * gpu::random_fraction(seed, i);
      texels.values[i] = static_cast<float>(is_blended ? floor(value) : value - 128);
      continue;
    }
    const int x = static_cast<int>(i) % side;
    const int y = static_cast<int>(i) / side;
    float sum = 0;
    for (int k = 0; k < 4; ++k) sum += texels.at(level - 1, 2 * x + k % 2, 2 * y + k / 2);
    texels.level(level)[i] = floorf(sum / 4);
  }
}

void copy_level(Case& c, Texels texels, int level, GPU(Array_t) array) {
  const std::size_t side = texels.side >> level;
  GPU_CALL(Memcpy2DToArrayAsync, array, 0, 0, texels.level(level), side * sizeof(float), side * sizeof(float),
           side, GPU(MemcpyDeviceToDevice), c.stream());
}

void check_supported(Case& c, GPU(Error_t) status, const char* what) {
  if (status == GPU(ErrorNotSupported)) {
    gpu::ignore(status);
    c.skip(std::string("the card does not support ") + what);
  }
  gpu::check(status, what);
}

}  // namespace

Texture::Texture(Case& c, int side, Filtering filtering) {
  if (!gpu::has_textures(c.device())) c.skip("the card has no textures");
  const int levels = filtering == Filtering::trilinear ? std::ilogb(side) + 1 : 1;
  const std::size_t first_level = static_cast<std::size_t>(side) * side;
  texels_ = {c.scratch<float>(levels > 1 ? first_level * 4 / 3 : first_level).data(), side};
  for (int level = 0; level < levels; ++level)
    launch_plainly(c, fill_level, texels_, level, filtering != Filtering::point, c.seed());
  const GPU(ResourceDesc) resource = levels > 1 ? make_mipmaps(c, levels) : make_array(c);

  GPU(TextureDesc) sampling{};
  sampling.addressMode[0] = sampling.addressMode[1] = GPU(AddressModeWrap);
  sampling.normalizedCoords = 1;
  sampling.filterMode = filtering == Filtering::point ? GPU(FilterModePoint) : GPU(FilterModeLinear);
  sampling.mipmapFilterMode = levels > 1 ? GPU(FilterModeLinear) : GPU(FilterModePoint);
  sampling.maxMipmapLevelClamp = static_cast<float>(levels - 1);
  gpu::require_exact_trilinear(sampling);
  check_supported(c, GPU(CreateTextureObject)(&object_, &resource, &sampling, nullptr), "a texture object");
}

GPU(ResourceDesc) Texture::make_array(Case& c) {
  const auto format = GPU(CreateChannelDesc)<float>();
  GPU(Array_t) array = nullptr;
  check_supported(c, GPU(MallocArray)(&array, &format, texels_.side, texels_.side, 0), "a texture array");
  array_.reset(array);
  copy_level(c, texels_, 0, array);
  GPU(ResourceDesc) resource{};
  resource.resType = GPU(ResourceTypeArray);
  resource.res.array.array = array;
  return resource;
}

GPU(ResourceDesc) Texture::make_mipmaps(Case& c, int levels) {
  const auto format = GPU(CreateChannelDesc)<float>();
  const std::size_t side = texels_.side;
  GPU(MipmappedArray_t) mipmaps = nullptr;
  check_supported(c, GPU(MallocMipmappedArray)(&mipmaps, &format, {side, side, 0}, levels, 0),
                  "a mipmapped array");
  mipmaps_.reset(mipmaps);
  for (int level = 0; level < levels; ++level) {
    GPU(Array_t) array = nullptr;
    GPU_CALL(GetMipmappedArrayLevel, &array, mipmaps, level);
    copy_level(c, texels_, level, array);
  }
  GPU(ResourceDesc) resource{};
  resource.resType = GPU(ResourceTypeMipmappedArray);
  resource.res.mipmap.mipmap = mipmaps;
  return resource;
}

}  // namespace assay::suite

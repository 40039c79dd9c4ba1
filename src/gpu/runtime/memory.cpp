#include <algorithm>

#include "base/numbers.hpp"
#include "gpu/allocation.hpp"
#include "gpu/runtime.hpp"
#include "gpu/runtime/kernels.hpp"
#include "number/drawn_array.hpp"

namespace assay::gpu {
namespace {

class RuntimeMemory final : public Memory {
 public:
  RuntimeMemory(const DeviceInfo& device, Stream stream)
      : stream_(stream), most_blocks_(device.multiprocessors * 8) {}

  std::size_t free_bytes() override {
    std::size_t free = 0;
    std::size_t total = 0;
    GPU_CALL(MemGetInfo, &free, &total);
    return free;
  }

  void* allocate(std::size_t bytes) override {
    void* address = nullptr;
    const auto status = GPU(Malloc)(&address, std::max<std::size_t>(bytes, 1));
    if (status == GPU_EITHER(cudaErrorMemoryAllocation, hipErrorOutOfMemory)) {
      ignore(status);
      throw Error("out of device memory: " + binary_size(static_cast<double>(bytes)) +
                  " more is needed, and " + binary_size(static_cast<double>(free_bytes())) + " is free");
    }
    check(status, GPU_NAME(Malloc));
    return address;
  }

  void release(void* address) noexcept override { ignore(GPU(Free)(address)); }

  void upload(void* destination, const void* source, std::size_t bytes) override {
    copy(destination, source, bytes);
    GPU_CALL(StreamSynchronize, stream_);
  }

  void download(void* destination, const void* source, std::size_t bytes) override {
    upload(destination, source, bytes);
  }

  void copy(void* destination, const void* source, std::size_t bytes) override {
    if (bytes > 0) GPU_CALL(MemcpyAsync, destination, source, bytes, GPU(MemcpyDefault), stream_);
  }

  void fill(void* destination, std::uint8_t byte, std::size_t bytes) override {
    if (bytes > 0) GPU_CALL(MemsetAsync, destination, byte, bytes, stream_);
  }

  void fill_random(const RandomFill& fill) override {
    launch_fill_random(stream_, blocks_for(fill.size), fill);
  }

  void fill_random(const DrawnArray& array) override {
    launch_fill_random(stream_, blocks_for(array.size), array);
  }

  void fill_pattern(const Pattern& pattern) override {
    launch_fill_pattern(stream_, blocks_for(pattern.region.bytes), pattern);
  }

  ArrayComparison compare(const ArrayPair& pair) override {
    return compared<ArrayComparison>(pair, pair.got.size);
  }
  NoisyComparison compare(const NoisyArrays& arrays) override {
    return compared<NoisyComparison>(arrays, arrays.size);
  }

  std::vector<Digest> digest(const std::vector<Region>& regions) override {
    std::vector<Digest> digests(regions.size());
    auto* on_device = static_cast<Digest*>(workspace());
    const std::size_t room = most_blocks_;
    for (std::size_t first = 0; first < regions.size(); first += room) {
      const std::size_t count = std::min(room, regions.size() - first);
      fill(on_device, 0, count * sizeof(Digest));
      for (std::size_t i = 0; i < count; ++i)
        launch_digest(stream_, blocks_for(regions[first + i].bytes / 8), regions[first + i], on_device + i);
      download(&digests[first], on_device, count * sizeof(Digest));
    }
    return digests;
  }

 private:
  int blocks_for(std::size_t elements) const {
    return static_cast<int>(std::min<std::size_t>(elements / 1024 + 1, most_blocks_));
  }

  template <class Comparison, class Arrays>
  Comparison compared(const Arrays& arrays, std::size_t size) {
    std::vector<Comparison> parts(blocks_for(size));
    auto* on_device = static_cast<Comparison*>(workspace());
    launch_compare(stream_, static_cast<int>(parts.size()), arrays, on_device);
    download(parts.data(), on_device, parts.size() * sizeof(Comparison));
    Comparison whole{};
    for (const auto& part : parts) whole.merge(part);
    return whole;
  }

  void* workspace() {
    constexpr std::size_t bytes_a_block = std::max(sizeof(ArrayComparison), sizeof(NoisyComparison));
    if (!workspace_) {
      workspace_ = gpu::allocate(*this, most_blocks_ * bytes_a_block);
      fill(workspace_.get(), 0,
           most_blocks_ * bytes_a_block);  // or initcheck reports the padding that we download
    }
    return workspace_.get();
  }

  Stream stream_;
  int most_blocks_;
  Owned<> workspace_;
};

}  // namespace

std::unique_ptr<Memory> make_memory(const DeviceInfo& device, Stream stream) {
  return std::make_unique<RuntimeMemory>(device, stream);
}

}  // namespace assay::gpu

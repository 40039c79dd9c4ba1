#include <cstring>
#include <map>
#include <utility>
#include <vector>

#include "base/numbers.hpp"
#include "fake/parts.hpp"
#include "fake/simulator.hpp"
#include "number/drawn_array.hpp"

namespace assay::fake {
namespace {

void transfer(const char* name, const void* destination, std::size_t bytes, std::function<void()> effect) {
  if (bytes == 0) return;
  const double length = 1 + static_cast<double>(bytes) / (peak_gb_per_second * 1e3);
  simulator().issue({Task::transfer, {name, length, std::move(effect), 0, destination}});
  if (simulator().lost()) simulator().check();
}

void finish_stream() {
  simulator().wait(0);
  simulator().check();
}

class FakeMemory final : public gpu::Memory {
 public:
  std::size_t free_bytes() override { return machine().memory_bytes - counters().allocated_bytes; }

  void* allocate(std::size_t bytes) override {
    if (simulator().lost()) simulator().check();
    if (bytes > free_bytes()) {
      throw gpu::Error("out of device memory: " + binary_size(static_cast<double>(bytes)) +
                       " more is needed, and " + binary_size(static_cast<double>(free_bytes())) + " is free");
    }
    simulator().counters.allocated_bytes += bytes;
    // New device memory is not zeroed. The spare byte gives an empty block an address.
    std::vector<std::uint8_t> block(bytes + 1, 0xcd);
    void* address = block.data();
    blocks_.emplace(address, std::move(block));
    return address;
  }

  void release(void* address) noexcept override {
    simulator().wait();
    simulator().counters.allocated_bytes -= blocks_.extract(address).mapped().size() - 1;
  }

  void upload(void* destination, const void* source, std::size_t bytes) override {
    copy(destination, source, bytes);
    finish_stream();
  }

  void download(void* destination, const void* source, std::size_t bytes) override {
    upload(destination, source, bytes);
  }

  void copy(void* destination, const void* source, std::size_t bytes) override {
    transfer("copy", destination, bytes, [=] { std::memcpy(destination, source, bytes); });
  }

  void fill(void* destination, std::uint8_t byte, std::size_t bytes) override {
    transfer("fill", destination, bytes, [=] { std::memset(destination, byte, bytes); });
  }

  void fill_random(const RandomFill& fill) override {
    transfer("fill_random", fill.array, fill.size * fill.format.bytes(), [fill] {
      for (std::size_t i = 0; i < fill.size; ++i) fill.write(i);
    });
  }

  void fill_random(const DrawnArray& array) override {
    finish_stream();
    for (std::size_t i = 0; i < array.size; ++i) array.write(i);
  }

  NoisyComparison compare(const NoisyArrays& arrays) override {
    finish_stream();
    NoisyComparison whole{};
    for (std::size_t i = 0; i < arrays.size; ++i) whole.add(arrays, i);
    return whole;
  }

  // In interleaved parts, as a grid of threads does it.
  ArrayComparison compare(const ArrayPair& pair) override {
    finish_stream();
    std::vector<ArrayComparison> parts(7);
    for (std::size_t i = 0; i < pair.got.size; ++i) {
      ArrayComparison& part = parts[i % parts.size()];
      pair.is_plain() ? part.add<true>(pair, i) : part.add<false>(pair, i);
    }
    ArrayComparison whole{};
    for (const auto& part : parts) whole.merge(part);
    return whole;
  }

  void fill_pattern(const gpu::Pattern& pattern) override {
    transfer("pattern", pattern.region.data, pattern.region.bytes, [pattern] {
      for (std::size_t i = 0; i < pattern.region.bytes; ++i)
        static_cast<std::uint8_t*>(pattern.region.data)[i] = pattern.byte(i);
    });
  }

  std::vector<gpu::Digest> digest(const std::vector<gpu::Region>& regions) override {
    finish_stream();
    std::vector<gpu::Digest> digests(regions.size());
    for (std::size_t i = 0; i < regions.size(); ++i) digests[i].add(regions[i], 0, 1);
    return digests;
  }

 private:
  std::map<void*, std::vector<std::uint8_t>> blocks_;
};

}  // namespace

std::unique_ptr<gpu::Memory> make_memory() { return std::make_unique<FakeMemory>(); }

}  // namespace assay::fake

#pragma once

#include <cstddef>
#include <memory>

#include "gpu/device.hpp"

namespace assay::gpu {

struct Release {
  Memory* memory = nullptr;
  void operator()(void* address) const { memory->release(address); }
};

template <class T = std::byte>
using Owned = std::unique_ptr<T, Release>;

template <class T = std::byte>
Owned<T> allocate(Memory& memory, std::size_t count) {
  return Owned<T>(static_cast<T*>(memory.allocate(count * sizeof(T))), Release{&memory});
}

}  // namespace assay::gpu

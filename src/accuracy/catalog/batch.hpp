// How a function under test is called: on a whole array at once.
#pragma once

#include <cstdint>
#include <functional>

#include "assay/stream.hpp"

namespace assay::accuracy {

// The arrays hold `count` numbers, and are aligned to 256 bytes on a GPU. Stored builds of
// llvm-libm take these five as their kernels' arguments, so they never change.
struct Batch {
  const void* x;  // if null, input i is the number whose bits are first_bits + i
  const void* y;  // null for a function of one argument
  void* results;
  std::uint64_t first_bits;
  std::uint32_t count;
};

struct GpuCall {
  // Puts the work on the stream, and need not wait for it.
  std::function<void(Stream, const Batch&)> launch;
  // Whether `launch` takes a null `x`, which saves writing and reading every input.
  bool makes_inputs = false;
};

// `x` is never null. It is called from one thread, and may use all cores.
using HostCall = std::function<void(const Batch&)>;

}  // namespace assay::accuracy

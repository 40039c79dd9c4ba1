// The engine's own kernels. Each launch is checked.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpu/device.hpp"

namespace assay::gpu {

// In host memory that the device can reach.
struct HoldState {
  std::uint32_t heartbeat;  // 0 releases the hold
  std::uint32_t expired;
};

inline constexpr const char* mark_kernel_name = "assay_trace_mark";

void launch_mark(Stream stream);
void launch_hold(Stream stream, volatile HoldState* state, long long patience_cycles);
void launch_flush(Stream stream, int blocks, void* zeros, std::size_t bytes);
// Lasts this many cycles.
void launch_load(Stream stream, int blocks, long long cycles);

void launch_fill_random(Stream stream, int blocks, const RandomFill& fill);
// One part a block.
void launch_compare(Stream stream, int blocks, const ArrayPair& pair, Comparison* parts);
void launch_checksum(Stream stream, int blocks, const void* source, std::size_t bytes,
                     unsigned long long* sum);

}  // namespace assay::gpu

// The engine's own kernels. Each launch is checked.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "gpu/device.hpp"

namespace assay::gpu {

// What the host and the running kernels tell each other, in host memory that the device can reach.
struct Mailbox {
  std::uint32_t heartbeat;  // 0 releases the hold
  std::uint32_t expired;
  Preemptions preemptions;
};

inline constexpr const char* mark_kernel_name = "assay_trace_mark";
// The mangled names of the engine's other kernels begin with this.
inline constexpr const char* engine_kernel_prefix = "_ZN5assay3gpu";

void launch_mark(Stream stream);
void launch_hold(Stream stream, int threads, volatile Mailbox* state, long long patience_cycles);
void launch_flush(Stream stream, int blocks, void* zeros, std::size_t bytes);
// The load keeps the GPU busy for this many cycles.
void launch_load(Stream stream, int blocks, long long cycles);
void launch_watch_preemptions(Stream stream, double microseconds, double clock_mhz, Preemptions* result);
// Launches a few grids in which each block waits for all the others, or for `patience_cycles`. Their counts
// of arrivals must have been cleared.
void launch_grid_barriers(Stream stream, int threads, long long patience_cycles);
void launch_clear_arrivals(Stream stream);

void launch_fill_random(Stream stream, int blocks, const RandomFill& fill);
void launch_fill_random(Stream stream, int blocks, const DrawnArray& array);
// Each block writes one element of `parts`.
void launch_compare(Stream stream, int blocks, const ArrayPair& pair, ArrayComparison* parts);
void launch_compare(Stream stream, int blocks, const NoisyArrays& arrays, NoisyComparison* parts);
void launch_fill_pattern(Stream stream, int blocks, const Pattern& pattern);
// Adds the region's digest to `whole`.
void launch_digest(Stream stream, int blocks, const Region& region, Digest* whole);

// Returns the current device's memory, whose operations launch the kernels from `launch_fill_random` on.
std::unique_ptr<Memory> make_memory(const DeviceInfo& device, Stream stream);

}  // namespace assay::gpu

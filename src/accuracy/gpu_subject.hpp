// The host's half of a sweep on the GPU, which is the same for every function.
#pragma once

#include <cstdint>
#include <memory>

#include "accuracy/subject.hpp"
#include "gpu/device.hpp"

namespace assay::accuracy {

// In device memory.
struct PieceFindings {
  static constexpr unsigned most_deferred = 1U << 18U;

  Tally tally;
  unsigned deferred_count;  // it counts on when the list is full
  Deferred deferred[most_deferred];
};

// Each launches a kernel. gpu_kernels.cuh makes them.
struct GpuKernels {
  void (*sweep)(Stream stream, const Inputs& inputs, std::uint32_t first, std::uint32_t count,
                PieceFindings* findings);
  void (*probe)(Stream stream, const std::uint32_t* inputs, std::uint32_t count, Probe* probes);
};

std::unique_ptr<Subject> make_gpu_subject(gpu::Device& device, const GpuKernels& kernels);

}  // namespace assay::accuracy

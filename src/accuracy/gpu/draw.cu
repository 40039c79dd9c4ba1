// Writes a batch's inputs into device memory.
#include "accuracy/judging.hpp"
#include "gpu/kernel.cuh"

namespace assay::accuracy {
namespace {

constexpr unsigned block = 256;
constexpr unsigned block_inputs = block * 8;

__global__ void draw(const Inputs inputs, std::uint64_t first, void* x, void* y, std::uint32_t count) {
  const unsigned end = min(count, (blockIdx.x + 1) * block_inputs);
  for (unsigned i = blockIdx.x * block_inputs + threadIdx.x; i < end; i += block) {
    const Input input = inputs.at(first + i);
    inputs.format.store(x, i, input.x);
    if (y != nullptr) inputs.format.store(y, i, input.y);
  }
}

void launch(Stream stream, const Inputs& inputs, std::uint64_t first, void* x, void* y, std::uint32_t count) {
  draw<<<gpu::divide_up(count, block_inputs), block, 0, stream>>>(inputs, first, x, y, count);
  gpu::check_launch();
}

[[maybe_unused]] const bool implemented = (gpu_kernels.draw = launch) != nullptr;

}  // namespace
}  // namespace assay::accuracy

// Writes a batch's inputs into device memory.
#include "accuracy/judge/judging.hpp"
#include "gpu/kernel.cuh"

namespace assay::accuracy {
namespace {

constexpr unsigned block = 256;
constexpr unsigned block_inputs = block * 8;

template <class InputAt>
__device__ void store_each(const Format& format, void* x, void* y, std::uint32_t count,
                           const InputAt& input_at) {
  const unsigned end = min(count, (blockIdx.x + 1) * block_inputs);
  for (unsigned i = blockIdx.x * block_inputs + threadIdx.x; i < end; i += block) {
    const Input input = input_at(i);
    format.store(x, i, input.x);
    if (y != nullptr) format.store(y, i, input.y);
  }
}

__global__ void draw(const Inputs inputs, std::uint64_t first, void* x, void* y, std::uint32_t count) {
  store_each(inputs.format, x, y, count, [&](unsigned i) { return inputs.at(first + i); });
}

// A faster kernel for where a search spends its time, with all of a block's inputs in one box.
template <Element Type, Arguments ItsArguments>
__global__ void draw_in_one_box(Inputs inputs, std::uint64_t first, void* x, void* y, std::uint32_t count) {
  inputs.format = format_of(Type);
  inputs.arguments = ItsArguments;
  inputs.counts_y = inputs.counts_y && ItsArguments == Arguments::x_whole_y;
  const Box box = inputs.boxes[(first + std::uint64_t{blockIdx.x} * block_inputs) >> inputs.box_shift];
  store_each(inputs.format, x, inputs.has_y() ? y : nullptr, count,
             [&](unsigned i) { return inputs.in_box(box, first + i); });
}

template <Element Type>
auto kernel_for_one_box(Arguments arguments) {
  if (arguments == Arguments::x) return draw_in_one_box<Type, Arguments::x>;
  return arguments == Arguments::x_y ? draw_in_one_box<Type, Arguments::x_y>
                                     : draw_in_one_box<Type, Arguments::x_whole_y>;
}

void launch(Stream stream, const Inputs& inputs, std::uint64_t first, void* x, void* y, std::uint32_t count) {
  const bool has_whole_blocks =
      inputs.way == Inputs::Way::boxes && (first | Bits{1} << inputs.box_shift) % block_inputs == 0;
  auto kernel = draw;
  if (has_whole_blocks && inputs.format.width == 32)
    kernel = kernel_for_one_box<Element::f32>(inputs.arguments);
  if (has_whole_blocks && inputs.format.width == 64)
    kernel = kernel_for_one_box<Element::f64>(inputs.arguments);
  kernel<<<gpu::divide_up(count, block_inputs), block, 0, stream>>>(inputs, first, x, y, count);
  gpu::check_launch();
}

__global__ void widen(const Format from, const Batch batch, bool flushes, const Format to, void* x, void* y) {
  const auto widened = [&](Bits bits) {
    const double value = from.decode(flushes ? from.flushed(bits) : bits);
    return to.width == 64 ? gpu::bit_cast<Bits>(value)
                          : gpu::bit_cast<std::uint32_t>(static_cast<float>(value));
  };
  store_each(to, x, y, batch.count, [&](unsigned i) {
    return Input{widened(batch.x != nullptr ? from.load(batch.x, i) : batch.first_bits + i),
                 y != nullptr ? widened(from.load(batch.y, i)) : 0};
  });
}

void launch_widen(Stream stream, const Format& from, const Batch& batch, bool flushes, const Format& to,
                  void* x, void* y) {
  widen<<<gpu::divide_up(batch.count, block_inputs), block, 0, stream>>>(from, batch, flushes, to, x, y);
  gpu::check_launch();
}

[[maybe_unused]] const bool implemented = [] {
  gpu_kernels.draw = launch;
  gpu_kernels.widen = launch_widen;
  return true;
}();

}  // namespace
}  // namespace assay::accuracy

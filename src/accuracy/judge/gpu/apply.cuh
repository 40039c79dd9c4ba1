// Calls a device function on a batch.
#pragma once

#include <type_traits>

#include "accuracy/catalog/batch.hpp"
#include "gpu/kernel.cuh"

namespace assay::accuracy {
namespace detail {

inline constexpr unsigned apply_block = 256;
inline constexpr unsigned apply_block_inputs = apply_block * 8;

template <class Number>
__device__ Number number_with(std::uint64_t bits) {
  using Word = std::conditional_t<sizeof(Number) == 2, std::uint16_t,
                                  std::conditional_t<sizeof(Number) == 4, std::uint32_t, std::uint64_t>>;
  const auto word = static_cast<Word>(bits);
  Number number;
  memcpy(static_cast<void*>(&number), &word, sizeof word);
  return number;
}

template <class Number, class Function>
__global__ void apply(const Batch batch) {
  using Result = decltype(Function{}(Number{}, Number{}));
  const auto* xs = static_cast<const Number*>(batch.x);
  const auto* ys = static_cast<const Number*>(batch.y);
  const unsigned end = min(batch.count, (blockIdx.x + 1) * apply_block_inputs);
#pragma unroll 1
  for (unsigned i = blockIdx.x * apply_block_inputs + threadIdx.x; i < end; i += apply_block) {
    const Number x = xs != nullptr ? xs[i] : number_with<Number>(batch.first_bits + i);
    static_cast<Result*>(batch.results)[i] = Function{}(x, ys != nullptr ? ys[i] : x);
  }
}

}  // namespace detail

// `Function{}(x, y)` is device code, and ignores y if it takes one argument. It returns the type of the
// results.
template <class Number, class Function>
GpuCall each_on_gpu() {
  const auto launch = [](Stream stream, const Batch& batch) {
    detail::apply<Number, Function>
        <<<gpu::divide_up(batch.count, detail::apply_block_inputs), detail::apply_block, 0, stream>>>(batch);
    gpu::check_launch();
  };
  return {launch, true};
}

}  // namespace assay::accuracy

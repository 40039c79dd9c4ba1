// The matrix units' work. Every step starts its sums anew and hashes them, since a long sum would round an
// early error away.
#pragma once

#include "gpu/kernel.cuh"
#include "suite/check/work.hpp"

#if ASSAY_HIP
#include "gpu/hip/mfma_instructions.cuh"
#else
#include "gpu/cuda/tensor_instructions.cuh"
#endif

namespace assay::suite::product {

// Returns 0, in a way that keeps the compiler from taking a step's product out of the loop.
template <class Sum>
__device__ Sum zero_for(int step) {
  return gpu::bit_cast<Sum>(step >> 30);
}

#if ASSAY_HIP

template <Unit Which>
class Product {
 public:
  __device__ explicit Product(const Work& work) : work_(work) {}

  __device__ Signature repeat([[maybe_unused]] const Draws& draws) const {
    Signature signature;
    constexpr Element type = type_of(Which);
    if constexpr (mfma::has(type)) {
      constexpr int count = 8;
      mfma::Operand<type> operands[2 * count];
#pragma unroll
      for (int i = 0; i < 2 * count; ++i) {
        const std::uint32_t words[] = {word_of(work_, threadIdx.x, 2 * i),
                                       word_of(work_, threadIdx.x, 2 * i + 1)};
        memcpy(&operands[i], words, sizeof operands[i]);
      }
      for (int step = 0; step < work_.steps; ++step) {
        mfma::Sums<type> sums = zero_for<SumOf<type>>(step);
#pragma unroll
        for (int i = 0; i < count * count; ++i)
          mfma::add_product<type>(sums, operands[i % count], operands[count + (i + i / count) % count]);
#pragma unroll
        for (int i = 0; i < mfma::own_sums; ++i)
          signature.add(gpu::bit_cast<std::uint32_t, SumOf<type>>(sums[i]) ^ (i == 0 ? draws.flip(step) : 0));
      }
    }
    return signature;
  }

 private:
  const Work& work_;
};

#else

template <Unit Which>
class Product {
 public:
  // Puts B in shared memory. Every thread of the block must call it.
  __device__ explicit Product(const Work& work) : work_(work) {
    __shared__ __align__(tensor::panel_alignment) std::uint32_t panel[side * line_pitch];
    for (unsigned i = threadIdx.x; i < side * line_words; i += blockDim.x)
      panel[place_of(i / line_words, i % line_words)] = word_of(work, side + i / line_words, i % line_words);
    if constexpr (tensor::has_wgmma) tensor::publish_to_wgmma();
    __syncthreads();
    panel_ = panel;
  }

  __device__ Signature repeat([[maybe_unused]] const Draws& draws) const {
    Signature signature;
    if constexpr (tensor::has_wgmma || (tensor::toolkit_has_mma(type) &&
                                        tensor::architecture >= tensor::least_architecture(type))) {
      std::uint32_t a[slices][4];
#pragma unroll
      for (int i = 0; i < slices * 4; ++i)
        a[i / 4][i % 4] = word_of(work_, tensor::own_row() + i % 2 * 8, i / 2 * 4 + tensor::own_pair());
      Sums sums = {};
#pragma unroll 1
      for (int step = 0; step < work_.steps; ++step) {
        multiply(sums, a, step);
        signature.add(hash_of(sums, draws.flip(step)));
      }
    }
    return signature;
  }

 private:
  static constexpr Element type = type_of(Which);
  static constexpr int slices = line_words / tensor::slice_words;
  // For `mma`, padding spreads the lines over the banks and leaves every address a constant away from the
  // first.
  static constexpr int line_pitch = tensor::has_wgmma ? line_words : line_words + 4;
  using Sums = SumOf<type>[side / 8][4];

  __device__ static unsigned place_of(unsigned line, unsigned word) {
    return tensor::has_wgmma ? tensor::panel_offset(line, word / 4) / 4 + word % 4 : line * line_pitch + word;
  }

  __device__ void multiply(Sums& sums, const std::uint32_t (&a)[slices][4], [[maybe_unused]] int step) const {
    if constexpr (tensor::has_wgmma) {
      tensor::run_wgmmas(sums, [&] {
#pragma unroll
        for (int i = 0; i < passes * slices; ++i) {
          const unsigned b = tensor::shared_address(panel_ + i % slices * tensor::slice_words);
          tensor::wgmma<type>(sums, a[i % slices], tensor::describe(b), i > 0);
        }
      });
    } else {
      const volatile std::uint32_t* const b = panel_;  // there are too few registers to keep it in
#pragma unroll
      for (int group = 0; group < side / 8; ++group) {
        const unsigned column = group * 8 + tensor::own_row() % 8;
        std::uint32_t words[2 * slices];
#pragma unroll
        for (int i = 0; i < 2 * slices; ++i) words[i] = b[place_of(column, i * 4 + tensor::own_pair())];
        for (auto& sum : sums[group]) sum = zero_for<SumOf<type>>(step);
#pragma unroll
        for (int i = 0; i < passes * slices; ++i)
          tensor::mma<type>(sums[group], a[i % slices], words[i % slices * 2], words[i % slices * 2 + 1]);
      }
    }
  }

  const Work& work_;
  const std::uint32_t* panel_;
};

#endif

// The instruction adds four products in an order that is not documented, so three of them are zero in turn.
__device__ inline Signature multiply_doubles([[maybe_unused]] Draws draws, [[maybe_unused]] int steps) {
  Signature signature;
#if __CUDA_ARCH__ >= 800
  for (int step = 0; step < steps; ++step) {
    const double a = draws.wide();
    const double b = draws.wide();
    double left = draws.wide();
    double right = draws.wide();
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(left), "+d"(right)
                 : "d"(tensor::own_pair() == step % 4 ? a : 0), "d"(b));
    signature.add(left, draws.flip(step));
    signature.add(right);
  }
#endif
  return signature;
}

}  // namespace assay::suite::product

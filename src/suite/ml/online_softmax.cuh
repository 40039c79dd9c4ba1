// The softmax of attention, taken one tile of scores at a time. The scores lie as the tensor cores leave
// them: a thread has two columns in every eight, of two rows, and shares those rows with three neighbours.
#pragma once

#include <cmath>
#include <cstdint>

#include "gpu/half.cuh"
#include "gpu/kernel.cuh"

namespace assay::suite {

class OnlineSoftmax {
 public:
  __device__ explicit OnlineSoftmax(float scale) : log2_scale_(scale * 1.44269504F) {}

  // Turns a tile's scores into weights. Some score of each row's first tile must be finite.
  template <int Groups>
  __device__ void exponentiate(float (&scores)[Groups][4]) {
    float largest[4] = {scores[0][0], scores[0][1], scores[0][2], scores[0][3]};
#pragma unroll
    for (int i = 4; i < 4 * Groups; ++i) largest[i % 4] = fmaxf(largest[i % 4], scores[i / 4][i % 4]);
    raise_shift(0, fmaxf(largest[0], largest[1]));
    raise_shift(1, fmaxf(largest[2], largest[3]));
#pragma unroll
    for (int i = 0; i < 4 * Groups; ++i) {
      float& score = scores[i / 4][i % 4];
      score = power_of_two(fmaf(score, log2_scale_, -shifts_[i % 4 / 2]));
      totals_[i % 4 / 2] += score;
    }
  }

  // Brings the sums of earlier tiles to the scale of the latest weights.
  __device__ void rescale(float (&sums)[16][4]) const {
    if (__any_sync(~0U, static_cast<int>(factors_[0] != 1 || factors_[1] != 1)) != 0) multiply(sums);
  }

  __device__ void normalize(float (&sums)[16][4]) {
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      totals_[row] += gpu::from_lane_xor(totals_[row], 1);
      factors_[row] = __fdividef(1, totals_[row] + gpu::from_lane_xor(totals_[row], 2));
    }
    multiply(sums);
  }

 private:
  // A weight may reach 2^8, which f16 holds as precisely as 1. So few tiles change the shift, or need
  // `rescale`.
  static constexpr float headroom = 8;

  __device__ static float power_of_two(float x) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  }

  __device__ void raise_shift(int row, float largest) {
    largest = fmaxf(largest, gpu::from_lane_xor(largest, 1));
    largest = fmaxf(largest, gpu::from_lane_xor(largest, 2)) * log2_scale_;
    const float shift = largest > shifts_[row] + headroom ? largest : shifts_[row];
    factors_[row] = power_of_two(shifts_[row] - shift);
    shifts_[row] = shift;
    totals_[row] *= factors_[row];
  }

  __device__ void multiply(float (&sums)[16][4]) const {
#pragma unroll
    for (int i = 0; i < 64; ++i) sums[i / 4][i % 4] *= factors_[i % 4 / 2];
  }

  float log2_scale_;
  float shifts_[2] = {-INFINITY, -INFINITY};  // what is subtracted from each row's exponents
  float totals_[2] = {};                      // of this thread's weights
  float factors_[2] = {};
};

// The causal mask. `first_row` is the place of the warp's first query, counted from the tile's first key.
template <int Groups>
__device__ void hide_later_keys(float (&scores)[Groups][4], int first_row) {
  const auto lane = static_cast<int>(threadIdx.x % 32);
  const int reach = first_row + lane / 4 - lane % 4 * 2;
#pragma unroll
  for (int i = 0; i < 4 * Groups; ++i) {
    if (i / 4 * 8 + i % 2 - i % 4 / 2 * 8 > reach) scores[i / 4][i % 4] = -INFINITY;
  }
}

// Packs the sums in pairs. That is the order in which the tensor cores take their A.
template <int Groups>
__device__ void round_to_halves(const float (&sums)[Groups][4], std::uint32_t (&pairs)[Groups / 2][4]) {
#pragma unroll
  for (int i = 0; i < 2 * Groups; ++i)
    pairs[i / 4][i % 4] =
        gpu::bit_cast<std::uint32_t>(__floats2half2_rn(sums[i / 2][i % 2 * 2], sums[i / 2][i % 2 * 2 + 1]));
}

}  // namespace assay::suite

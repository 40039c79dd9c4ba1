// The matrix instructions of AMD's gfx90a and gfx942. Whatever the type, one of them makes a wavefront add
// the products of 32 rows of A and 32 columns of B, each one step long, to a tile of sums.
#pragma once

#include <cstdint>

#include "gpu/kernel.cuh"
#include "gpu/matrix_sum.hpp"

namespace assay::mfma {

constexpr int lanes = 64;
constexpr int tile_side = 32;

#ifdef __gfx942__
using PackedBytes = std::int64_t;
#else
using PackedBytes = std::int32_t;
#endif

// The elements of a row that one instruction takes.
constexpr int step_depth(Element type) { return type == Element::i8 ? 2 * sizeof(PackedBytes) : 8; }

constexpr bool has(Element type) {
  return type == Element::f16 || type == Element::bf16 || type == Element::i8;
}

template <class T, int Size>
using Vector __attribute__((ext_vector_type(Size))) = T;

// A lane gives half a step of one row and of one column: the first half in the lower half of the wavefront,
// and the second in the upper.
template <Element Type>
using Operand =
    std::conditional_t<Type == Element::i8, PackedBytes,
                       std::conditional_t<Type == Element::f16, Vector<_Float16, 4>, Vector<short, 4>>>;
constexpr int operands_a_step = 2;

__device__ inline int own_line() { return static_cast<int>(threadIdx.x % tile_side); }
__device__ inline int own_half() { return static_cast<int>(threadIdx.x % lanes / tile_side); }

// A lane's sums are in its own row of the tile: four neighbours in every eight columns.
constexpr int own_sums = tile_side * tile_side / lanes;
template <Element Type>
using Sums = Vector<SumOf<Type>, own_sums>;

__device__ inline int column_of(int sum) { return sum / 4 * 8 + own_half() * 4 + sum % 4; }

// The instruction spreads its first operand's lines over a lane's registers, so B goes first. Code for other
// cards has no such instruction, and must not come here.
template <Element Type>
__device__ void add_product([[maybe_unused]] Sums<Type>& sums, [[maybe_unused]] Operand<Type> a,
                            [[maybe_unused]] Operand<Type> b) {
  static_assert(has(Type));
#if defined(__gfx90a__) || defined(__gfx942__)
  if constexpr (Type == Element::f16) sums = __builtin_amdgcn_mfma_f32_32x32x8f16(b, a, sums, 0, 0, 0);
  if constexpr (Type == Element::bf16) sums = __builtin_amdgcn_mfma_f32_32x32x8bf16_1k(b, a, sums, 0, 0, 0);
#ifdef __gfx942__
  if constexpr (Type == Element::i8) sums = __builtin_amdgcn_mfma_i32_32x32x16_i8(b, a, sums, 0, 0, 0);
#else
  if constexpr (Type == Element::i8) sums = __builtin_amdgcn_mfma_i32_32x32x8i8(b, a, sums, 0, 0, 0);
#endif
#else
  __builtin_trap();
#endif
}

}  // namespace assay::mfma

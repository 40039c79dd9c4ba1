// NVIDIA's matrix instructions. Whatever the type, one of them takes 32 bytes of each row of A and of each
// column of B. A warp holds 16 rows of A and of the sums, in the same registers for `mma` and for `wgmma`.
#pragma once

#include <cstdint>

#include "gpu/kernel.cuh"
#include "gpu/matrix_sum.hpp"

namespace assay::tensor {

// These describe the target of this pass of the compiler. Host code asks `gpu::compiled_architecture` and
// `built_with_wgmma`.
#ifdef __CUDA_ARCH__
constexpr int architecture = __CUDA_ARCH__ / 10;
#else
constexpr int architecture = 0;
#endif
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
constexpr bool has_wgmma = true;
#else
constexpr bool has_wgmma = false;
#endif

// The runtime reports sm_90 and sm_90a alike, so the loaded code has to say which it is.
static __device__ bool loaded_code_has_wgmma = has_wgmma;

static inline bool built_with_wgmma() {
  bool answer = false;
  GPU_CALL(MemcpyFromSymbol, &answer, loaded_code_has_wgmma, sizeof answer);
  return answer;
}

__host__ __device__ constexpr int least_architecture(Element type) {
  if (type == Element::e4m3 || type == Element::e5m2) return 89;
  return type == Element::f16 || type == Element::i8 ? 75 : 80;
}

// Whether this toolkit can assemble `mma` for the type. It has had `wgmma` for all of them since 12.0.
__host__ __device__ constexpr bool toolkit_has_mma(Element type) {
  return least_architecture(type) < 89 || CUDART_VERSION >= 12040;
}

constexpr int warp_rows = 16;
constexpr int slice_words = 8;

// Of a warp's sums, a thread has two neighbouring columns in every eight, in this row and the eighth after
// it.
__device__ inline int own_row() {
  return static_cast<int>(threadIdx.x / 32 * warp_rows + threadIdx.x % 32 / 4);
}
__device__ inline int own_pair() { return static_cast<int>(threadIdx.x % 4); }

// Loads this thread's part of the block's A, whose rows are `Slices` slices long.
template <int Slices>
__device__ void load_rows(std::uint32_t (&a)[Slices][4], const std::uint32_t* rows) {
#pragma unroll
  for (int i = 0; i < Slices * 4; ++i)
    a[i / 4][i % 4] = rows[(own_row() + i % 2 * 8) * Slices * slice_words + i / 2 * 4 + own_pair()];
}

// clang-format off
#define ASSAY_4_SUMS(kind, d) kind((d)[0]), kind((d)[1]), kind((d)[2]), kind((d)[3])
#define ASSAY_16_SUMS(kind, d, i) \
  ASSAY_4_SUMS(kind, (d)[i]), ASSAY_4_SUMS(kind, (d)[(i) + 1]), \
  ASSAY_4_SUMS(kind, (d)[(i) + 2]), ASSAY_4_SUMS(kind, (d)[(i) + 3])

#define ASSAY_MMA(form, kind) \
  asm volatile("mma.sync.aligned." form " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
               : ASSAY_4_SUMS(kind, sums) : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1))

#define ASSAY_WGMMA(form, kind, options) \
  asm volatile("{ .reg .pred add; setp.ne.b32 add, %69, 0; wgmma.mma_async.sync.aligned." form " " \
               "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, " \
               "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, " \
               "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, " \
               "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63}, " \
               "{%64, %65, %66, %67}, %68, add" options "; }" \
               : ASSAY_16_SUMS(kind, sums, 0), ASSAY_16_SUMS(kind, sums, 4), \
                 ASSAY_16_SUMS(kind, sums, 8), ASSAY_16_SUMS(kind, sums, 12) \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "r"(static_cast<int>(add)))
// clang-format on

// Turing's instructions take half a slice, and for integers half the rows.
template <Element Type>
__device__ void half_mma(SumOf<Type> (&sums)[4], std::uint32_t upper, std::uint32_t lower, std::uint32_t b) {
  if constexpr (Type == Element::f16) {
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : ASSAY_4_SUMS("+f", sums)
        : "r"(upper), "r"(lower), "r"(b));
  } else {
    asm volatile(
        "mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%4}, {%6}, {%0, %1};"
        "mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%2, %3}, {%5}, {%6}, {%2, %3};"
        : ASSAY_4_SUMS("+r", sums)
        : "r"(upper), "r"(lower), "r"(b));
  }
}

// One warp adds A times 8 columns of B to its sums.
template <Element Type>
__device__ void mma(SumOf<Type> (&sums)[4], const std::uint32_t (&a)[4], std::uint32_t b0, std::uint32_t b1) {
  if constexpr (architecture < 80) {
    half_mma<Type>(sums, a[0], a[1], b0);
    half_mma<Type>(sums, a[2], a[3], b1);
  } else {
    if constexpr (Type == Element::tf32) ASSAY_MMA("m16n8k8.row.col.f32.tf32.tf32.f32", "+f");
    if constexpr (Type == Element::f16) ASSAY_MMA("m16n8k16.row.col.f32.f16.f16.f32", "+f");
    if constexpr (Type == Element::bf16) ASSAY_MMA("m16n8k16.row.col.f32.bf16.bf16.f32", "+f");
    if constexpr (Type == Element::e4m3) ASSAY_MMA("m16n8k32.row.col.f32.e4m3.e4m3.f32", "+f");
    if constexpr (Type == Element::e5m2) ASSAY_MMA("m16n8k32.row.col.f32.e5m2.e5m2.f32", "+f");
    if constexpr (Type == Element::i8) ASSAY_MMA("m16n8k32.row.col.s32.s8.s8.s32", "+r");
  }
}

// Four warps start to add A times 128 columns of B, from shared memory, to their sums, or to replace the
// sums. B is stored by columns, or for f16 alone by rows. Call it inside `run_wgmmas`.
template <Element Type, bool ByRows = false>
__device__ void wgmma(SumOf<Type> (&sums)[16][4], const std::uint32_t (&a)[4], std::uint64_t b,
                      bool add = true) {
  static_assert(!ByRows || Type == Element::f16);
  if constexpr (ByRows) ASSAY_WGMMA("m64n128k16.f32.f16.f16", "+f", ", 1, 1, 1");
  if constexpr (Type == Element::f16 && !ByRows) ASSAY_WGMMA("m64n128k16.f32.f16.f16", "+f", ", 1, 1, 0");
  if constexpr (Type == Element::bf16) ASSAY_WGMMA("m64n128k16.f32.bf16.bf16", "+f", ", 1, 1, 0");
  if constexpr (Type == Element::tf32) ASSAY_WGMMA("m64n128k8.f32.tf32.tf32", "+f", ", 1, 1");
  if constexpr (Type == Element::e4m3) ASSAY_WGMMA("m64n128k32.f32.e4m3.e4m3", "+f", ", 1, 1");
  if constexpr (Type == Element::e5m2) ASSAY_WGMMA("m64n128k32.f32.e5m2.e5m2", "+f", ", 1, 1");
  if constexpr (Type == Element::i8) ASSAY_WGMMA("m64n128k32.s32.s8.s8", "+r", "");
}

// Keeps the compiler from moving any use of these registers past this point.
template <class T, int Count>
__device__ void pin(T (&registers)[Count][4]) {
#pragma unroll
  for (int i = 0; i < Count; ++i) {  // NOLINT(modernize-loop-convert): nvcc may fail to unroll a range
    auto& four = registers[i];
    if constexpr (std::is_same_v<T, float>) {  // NOLINT(bugprone-branch-clone): the constraints differ
      asm volatile("" : ASSAY_4_SUMS("+f", four)::"memory");
    } else {
      asm volatile("" : ASSAY_4_SUMS("+r", four)::"memory");
    }
  }
}

#undef ASSAY_WGMMA
#undef ASSAY_MMA
#undef ASSAY_16_SUMS
#undef ASSAY_4_SUMS

// Waits for the `wgmma`s that `start` makes on these sums.
template <class Sum, class F>
__device__ void run_wgmmas(Sum (&sums)[16][4], F start) {
  pin(sums);
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
  start();
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
  pin(sums);
}

// Call this between a thread's writes to shared memory and the barrier after which `wgmma` reads them.
__device__ inline void publish_to_wgmma() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

// A panel is a matrix in shared memory with lines of 128 bytes. Each line's 16-byte chunks are permuted, so
// that the same chunk of eight lines lies in different banks.
constexpr unsigned line_bytes = 128;
constexpr unsigned panel_alignment = 8 * line_bytes;

__device__ inline unsigned panel_offset(unsigned line, unsigned chunk) {
  return line * line_bytes + (chunk ^ line) % 8 * 16;
}

__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

// Tells `wgmma` where a slice of B starts. A B that is stored by rows goes on in a second panel.
__device__ inline std::uint64_t describe(unsigned address, unsigned bytes_to_next_panel = 16) {
  constexpr std::uint64_t permuted_in_128_bytes = std::uint64_t{1} << 62U;
  return permuted_in_128_bytes | std::uint64_t{panel_alignment / 16} << 32U |
         (bytes_to_next_panel / 16 << 16U | address % (1U << 18U) / 16);
}

}  // namespace assay::tensor

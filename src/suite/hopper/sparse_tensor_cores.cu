// How fast the tensor cores issue Hopper's sparse instruction, for an A with two zeros in each four elements.
// As vendors do, the rate counts the zeros too, so its peak is twice that of TensorCores.
#include <cstdint>
#include <string>
#include <vector>

#include "assay/assay.hpp"
#include "suite/common/drift.hpp"
#include "suite/common/repeated.cuh"
#include "suite/hopper/requirements.cuh"
#include "suite/ml/matrix_operands.hpp"
#include "suite/ml/rest.cuh"

#if ASSAY_BUILDS_HOPPER_CODE
#include "suite/ml/tensor_tile.cuh"
#endif

namespace assay::suite {
namespace {

// The instruction came with PTX 8.2.
#if ASSAY_BUILDS_HOPPER_CODE && CUDART_VERSION >= 12020

using Word = std::uint32_t;

constexpr int repeats = MatrixOperands::most_repeats;
constexpr int slices = tile::line_words / tensor::slice_words;
constexpr int panel_words = tile::side * tile::line_words;

// clang-format off
#define ASSAY_4_SUMS(kind, i) kind(sums[i][0]), kind(sums[i][1]), kind(sums[i][2]), kind(sums[i][3])
#define ASSAY_16_SUMS(kind, i) \
  ASSAY_4_SUMS(kind, i), ASSAY_4_SUMS(kind, (i) + 1), ASSAY_4_SUMS(kind, (i) + 2), ASSAY_4_SUMS(kind, (i) + 3)
#define ASSAY_SPARSE_WGMMA(form, kind, options) \
  asm volatile("wgmma.mma_async.sp.sync.aligned." form " " \
               "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, " \
               "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, " \
               "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, " \
               "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63}, " \
               "{%64, %65, %66, %67}, %68, %69, 0, 1" options ";" \
               : ASSAY_16_SUMS(kind, 0), ASSAY_16_SUMS(kind, 4), ASSAY_16_SUMS(kind, 8), ASSAY_16_SUMS(kind, 12) \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "r"(places))
// clang-format on

// Takes a slice of A's values, as the dense instruction does, and two slices of B.
template <Element Type>
__device__ void sparse_wgmma(SumOf<Type> (&sums)[16][4], const Word (&a)[4], Word places, std::uint64_t b) {
  if constexpr (Type == Element::bf16) ASSAY_SPARSE_WGMMA("m64n128k32.f32.bf16.bf16", "+f", ", 1, 1, 0");
  if constexpr (Type == Element::e4m3) ASSAY_SPARSE_WGMMA("m64n128k64.f32.e4m3.e4m3", "+f", ", 1, 1");
  if constexpr (Type == Element::i8) ASSAY_SPARSE_WGMMA("m64n128k64.s32.s8.s8", "+r", "");
}

#undef ASSAY_SPARSE_WGMMA
#undef ASSAY_16_SUMS
#undef ASSAY_4_SUMS

// Returns the places of 16 values. Four threads share those of a slice of two rows, and for bf16 only the
// first two threads' count.
template <Element Type>
__device__ Word own_places(const std::uint16_t* places, int slice) {
  constexpr int a_slice = Type == Element::bf16 ? 2 : 4;
  const auto at = [&](int lower, int index) -> Word {
    return places[((tensor::own_row() + 8 * lower) * slices + slice) * a_slice + index];
  };
  const int odd = tensor::own_pair() % 2;
  if constexpr (Type == Element::bf16) {
    return at(0, odd) | at(1, odd) << 16U;
  } else {
    const int first = tensor::own_pair() - odd;
    return at(odd, first) | at(odd, first + 1) << 16U;
  }
}

// Adds the product to the sums over and over, and half of it once more: see matrix_operands.hpp.
template <Element Type>
__global__ void __launch_bounds__(tile::block_size)
    repeat_sparse_product(const Word* rows, const std::uint16_t* all_places, const Word* columns,
                          float2* products) {
  if constexpr (tensor::has_wgmma) {
    __shared__ __align__(tensor::panel_alignment) Word panels[2][panel_words];
    for (int half = 0; half < 2; ++half)
      tile::fill_panel(panels[half], columns + half * tile::line_words, 2 * tile::line_words);
    tensor::publish_to_wgmma();
    __syncthreads();
    Word a[slices][4];
    tensor::load_rows(a, rows);
    Word places[slices];
#pragma unroll
    for (int s = 0; s < slices; ++s) places[s] = own_places<Type>(all_places, s);

    SumOf<Type> sums[tile::side / 8][4] = {};
    const auto add_half = [&](int half) {
#pragma unroll
      for (int s = 0; s < 2; ++s) {
        const unsigned b = tensor::shared_address(panels[half] + 2 * s * tensor::slice_words);
        sparse_wgmma<Type>(sums, a[2 * half + s], places[2 * half + s], tensor::describe(b));
      }
    };
#pragma unroll 1
    for (int done = 0; done < repeats; ++done) {
      tensor::run_wgmmas(sums, [&] {
        add_half(0);
        add_half(1);
      });
    }
    tensor::run_wgmmas(sums, [&] { add_half(0); });
    tile::store(sums, products);
  }
}

template <Element Type>
void measure_type(Case& c, double dense_peak) {
  if (c.device().architecture != "sm_90") c.skip("Assay has sparse matrix instructions only for Hopper");
  if (!tensor::built_with_wgmma()) c.skip("it needs code built for sm_90a");
  const auto operands = MatrixOperands::sparse(Type, c.seed());
  const CompressedRows compressed(operands.a);
  const auto rows = c.input(encoded(compressed.values, Type));
  const auto places = c.input(compressed.places);
  const auto columns = c.input(encoded(operands.b, Type));
  const int blocks = gpu::resident_blocks(repeat_sparse_product<Type>, tile::block_size, c.device());
  const auto sums = c.output<float>(static_cast<std::size_t>(blocks) * tile::side * tile::side);
  c.expect(sums, repeated(c, c.input(operands.exact_sums(repeats)), sums.size()));

  const double count = (2.0 * repeats + 1) * operands.depth * static_cast<double>(sums.size());
  c.flops(count, matrix_type_name(Type));  // for the unit
  c.flops(count, 2 * dense_peak);
  c.bytes(0);
  tensor_drift.declare(c);
  rest_before_each_call(c);
  c.measure([&] {
    repeat_sparse_product<Type><<<blocks, tile::block_size, 0, c.stream()>>>(
        rows.data(), places.data(), columns.data(), reinterpret_cast<float2*>(sums.data()));
  });
}

void sparse_tensor_cores(Case& c) {
  const auto type = c.get<std::string>("type");
  const Peaks& peaks = c.device().peaks;
  if (type == "bf16") measure_type<Element::bf16>(c, peaks.matrix_bf16);
  if (type == "fp8") measure_type<Element::e4m3>(c, peaks.matrix_fp8);
  if (type == "i8") measure_type<Element::i8>(c, peaks.matrix_i8);
}

#else

void sparse_tensor_cores(Case& c) {
  c.skip(GPU_EITHER("it needs a build with CUDA 12.2 or later", "it needs NVIDIA's Hopper"));
}

#endif

ASSAY_BENCH(sparse_tensor_cores).name("SparseTensorCores").order(59).choices("type", {"bf16", "fp8", "i8"});

}  // namespace
}  // namespace assay::suite

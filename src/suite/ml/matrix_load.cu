// Every block of one wave adds the same small product to its sums over and over, and touches no DRAM
// meanwhile.
#include <string>

#include "suite/common/launch.cuh"
#include "suite/ml/matrix_load.hpp"
#include "suite/ml/matrix_operands.hpp"

#if ASSAY_HIP
#include "gpu/hip/mfma_instructions.cuh"
#else
#include "gpu/cuda/tensor_instructions.cuh"
#endif

namespace assay::suite {
namespace {

constexpr int block_size = 256;
constexpr int side = 128;                       // of the product
constexpr int line_words = 32;                  // of a row of A or a column of B
constexpr int repeats = GPU_EITHER(2048, 512);  // about 1 ms on Hopper, and 2 on gfx90a
static_assert(repeats * MatrixOperands::largest <= 6144,
              "with a partial sum on top, it must stay under 2^13");

struct Choice {
  void (*kernel)(const std::uint32_t* rows, const std::uint32_t* columns, float2* products);
  const char* instruction;
};

#if ASSAY_HIP

// Each wavefront has one row of tiles, and keeps all its operands in registers.
template <Element Type>
__global__ void __launch_bounds__(block_size)
    repeat_product(const std::uint32_t* rows, const std::uint32_t* columns, float2* products) {
  using Operand = mfma::Operand<Type>;
  constexpr int tiles = side / mfma::tile_side;
  constexpr int steps = line_words * 32 / format_of(Type).width / mfma::step_depth(Type);
  static_assert(tiles * mfma::lanes == block_size);
  const auto load = [](const std::uint32_t* lines, int line, int step) {
    return reinterpret_cast<const Operand*>(
        lines + line * line_words)[step * mfma::operands_a_step + mfma::own_half()];
  };
  const int row = static_cast<int>(threadIdx.x) / mfma::lanes * mfma::tile_side + mfma::own_line();
  Operand a[steps];
  Operand b[steps][tiles];
#pragma unroll
  for (int step = 0; step < steps; ++step) {
    a[step] = load(rows, row, step);
#pragma unroll
    for (int tile = 0; tile < tiles; ++tile)
      b[step][tile] = load(columns, tile * mfma::tile_side + mfma::own_line(), step);
  }
  mfma::Sums<Type> sums[tiles] = {};
#pragma unroll 1
  for (int done = 0; done < repeats; ++done) {
#pragma unroll
    for (int i = 0; i < steps * tiles; ++i)
      mfma::add_product<Type>(sums[i % tiles], a[i / tiles], b[i / tiles][i % tiles]);
  }
  float2* own = products + (blockIdx.x * side + row) * side / 2;
#pragma unroll
  for (int tile = 0; tile < tiles; ++tile) {
#pragma unroll
    for (int i = 0; i < mfma::own_sums; i += 2)
      own[(tile * mfma::tile_side + mfma::column_of(i)) / 2] = make_float2(sums[tile][i], sums[tile][i + 1]);
  }
}

Choice choose_kernel(Case& c, Element type) {
  if (c.device().architecture != "gfx90a" && c.device().architecture != "gfx942")
    c.skip("of AMD's cards, Assay has matrix instructions only for gfx90a and gfx942");
  if (!mfma::has(type)) c.skip("of AMD's matrix instructions, Assay has only those for f16, bf16 and i8");
  if (type == Element::f16) return {repeat_product<Element::f16>, "mfma"};
  return {type == Element::bf16 ? repeat_product<Element::bf16> : repeat_product<Element::i8>, "mfma"};
}

#else

constexpr int slices = line_words / tensor::slice_words;

template <Element Type>
__device__ void repeat_wgmma(SumOf<Type> (&sums)[side / 8][4], const std::uint32_t (&a)[slices][4],
                             const std::uint32_t* columns) {
  __shared__ __align__(tensor::panel_alignment) std::uint32_t panel[side * line_words];
  for (unsigned i = threadIdx.x; i < side * line_words; i += block_size)
    panel[tensor::panel_offset(i / line_words, i % line_words / 4) / 4 + i % 4] = columns[i];
  tensor::publish_to_wgmma();
  __syncthreads();
#pragma unroll 1
  for (int done = 0; done < repeats; ++done) {
    tensor::run_wgmmas(sums, [&] {
#pragma unroll
      for (int s = 0; s < slices; ++s)
        tensor::wgmma<Type>(sums, a[s],
                            tensor::describe(tensor::shared_address(panel + s * tensor::slice_words)));
    });
  }
}

template <Element Type>
__device__ void repeat_mma(SumOf<Type> (&sums)[side / 8][4], const std::uint32_t (&a)[slices][4],
                           const std::uint32_t* columns) {
  std::uint32_t b[side / 8][2 * slices];
#pragma unroll
  for (int group = 0; group < side / 8; ++group) {
#pragma unroll
    for (int i = 0; i < 2 * slices; ++i)
      b[group][i] = columns[(group * 8 + tensor::own_row() % 8) * line_words + i * 4 + tensor::own_pair()];
  }
#pragma unroll 1
  for (int done = 0; done < repeats; ++done) {
#pragma unroll
    for (int s = 0; s < slices; ++s) {
#pragma unroll
      for (int group = 0; group < side / 8; ++group)
        tensor::mma<Type>(sums[group], a[s], b[group][2 * s], b[group][2 * s + 1]);
    }
  }
}

template <class Sum>
__device__ void store(const Sum (&sums)[side / 8][4], float2* products) {
  float2* own = products + (blockIdx.x * side + tensor::own_row()) * side / 2 + tensor::own_pair();
#pragma unroll
  for (int group = 0; group < side / 8; ++group) {
    own[group * 4] = make_float2(sums[group][0], sums[group][1]);
    own[group * 4 + 8 * side / 2] = make_float2(sums[group][2], sums[group][3]);
  }
}

template <Element Type, bool Wgmma>
__global__ void __launch_bounds__(block_size)
    repeat_product(const std::uint32_t* rows, const std::uint32_t* columns, float2* products) {
  constexpr bool has_mma =
      tensor::toolkit_has_mma(Type) && tensor::architecture >= tensor::least_architecture(Type);
  if constexpr (Wgmma ? tensor::has_wgmma : has_mma) {
    std::uint32_t a[slices][4];
    tensor::load_rows(a, rows);
    SumOf<Type> sums[side / 8][4] = {};
    if constexpr (Wgmma) {
      repeat_wgmma<Type>(sums, a, columns);
    } else {
      repeat_mma<Type>(sums, a, columns);
    }
    store(sums, products);
  }
}

template <Element Type>
auto kernel_for(bool wgmma) {
  return wgmma ? repeat_product<Type, true> : repeat_product<Type, false>;
}

Choice choose_kernel(Case& c, Element type) {
  const bool wgmma = tensor::built_with_wgmma();
  decltype(Choice::kernel) kernel = nullptr;
  if (type == Element::f16) kernel = kernel_for<Element::f16>(wgmma);
  if (type == Element::tf32) kernel = kernel_for<Element::tf32>(wgmma);
  if (type == Element::bf16) kernel = kernel_for<Element::bf16>(wgmma);
  if (type == Element::e4m3) kernel = kernel_for<Element::e4m3>(wgmma);
  if (type == Element::i8) kernel = kernel_for<Element::i8>(wgmma);
  if (kernel == nullptr) c.skip("Assay has no tensor instruction for " + matrix_type_name(type));
  if (gpu::compiled_architecture(kernel) < tensor::least_architecture(type))
    c.skip("it needs code built for sm_" + std::to_string(tensor::least_architecture(type)) + " or later");
  if (!wgmma && !tensor::toolkit_has_mma(type)) c.skip("it needs a build with CUDA 12.4 or later");
  if (!wgmma && c.device().architecture == "sm_90")
    c.warn("this card's best instruction, wgmma, needs code built for sm_90a", "slower_instruction");
  // Blackwell's gaming and workstation chips, sm_120 and sm_121, have nothing faster than mma.
  if (const int major = gpu::major_capability(c.device()); major == 10 || major == 11)
    c.warn("this is the rate of mma, and not of this card's best instruction, tcgen05", "slower_instruction");
  return {kernel, wgmma ? "wgmma" : "mma"};
}

#endif

__global__ void reference_product(const std::int8_t* a, const std::int8_t* b, int depth, float* products,
                                  std::size_t size) {
  for (std::size_t i = gpu::thread_index(); i < side * side; i += gpu::thread_count()) {
    int sum = 0;
    for (int k = 0; k < depth; ++k) sum += a[i / side * depth + k] * b[i % side * depth + k];
    for (std::size_t copy = i; copy < size; copy += side * side)
      products[copy] = static_cast<float>(sum * repeats);
  }
}

}  // namespace

MatrixLoad matrix_load(Case& c, Element type) {
  const Choice choice = choose_kernel(c, type);
  const int depth = line_words * 32 / format_of(type).width;
  const int blocks = gpu::resident_blocks(choice.kernel, block_size, c.device());
  const MatrixOperands operands(side, depth, c.seed());
  const auto rows = c.input(encoded(operands.a, type));
  const auto columns = c.input(encoded(operands.b, type));
  const auto sums = c.output<float>(static_cast<std::size_t>(blocks) * side * side);
  const auto expected = c.scratch<float>(sums.size());
  launch_plainly(c, reference_product, c.input(operands.a).data(), c.input(operands.b).data(), depth,
                 expected.data(), expected.size());
  auto* const pairs = reinterpret_cast<float2*>(sums.data());
  const auto launch = [=, stream = c.stream()] {
    choice.kernel<<<blocks, block_size, 0, stream>>>(rows.data(), columns.data(), pairs);
  };
  return {choice.instruction, 2.0 * repeats * depth * static_cast<double>(sums.size()), sums, expected,
          launch};
}

}  // namespace assay::suite

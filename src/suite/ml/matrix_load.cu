// Every block of one wave adds the same small product to its sums over and over, and touches no DRAM
// meanwhile. matrix_operands.hpp says why it ends with half a product.
#include <optional>
#include <string>
#include <vector>

#include "accuracy/matrix/gpu/card.hpp"
#include "suite/common/repeated.cuh"
#include "suite/ml/matrix_load.hpp"
#include "suite/ml/matrix_operands.hpp"

#if ASSAY_HIP
#include "gpu/hip/mfma_instructions.cuh"
#else
#include "suite/ml/tensor_tile.cuh"
#endif

namespace assay::suite {
namespace {

constexpr int block_size = 256;
constexpr int side = MatrixOperands::lines;                 // of the product
constexpr int line_words = MatrixOperands::line_bytes / 4;  // of a row of A or a column of B
constexpr int repeats = GPU_EITHER(2048, 512);              // about 1 ms on Hopper, and 2 on gfx90a
static_assert(repeats <= MatrixOperands::most_repeats);

struct Choice {
  void (*kernel)(const std::uint32_t* rows, const std::uint32_t* columns, float2* products);
  const char* instruction;
};

// `add_parts` adds as many parts of the product as its argument's type says.
template <int Parts, class F>
__device__ __forceinline__ void repeat_and_a_half(F add_parts) {
#pragma unroll 1
  for (int done = 0; done < repeats; ++done) add_parts(std::integral_constant<int, Parts>());
  add_parts(std::integral_constant<int, Parts / 2>());
}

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
  const auto add_steps = [&](auto count) {
#pragma unroll
    for (int i = 0; i < decltype(count)::value * tiles; ++i)
      mfma::add_product<Type>(sums[i % tiles], a[i / tiles], b[i / tiles][i % tiles]);
  };
  repeat_and_a_half<steps>(add_steps);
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
  tile::fill_panel(panel, columns, line_words);
  tensor::publish_to_wgmma();
  __syncthreads();
  repeat_and_a_half<slices>([&](auto count) {
    tensor::run_wgmmas(sums, [&] {
#pragma unroll
      for (int s = 0; s < decltype(count)::value; ++s)
        tensor::wgmma<Type>(sums, a[s],
                            tensor::describe(tensor::shared_address(panel + s * tensor::slice_words)));
    });
  });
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
  repeat_and_a_half<slices>([&](auto count) {
#pragma unroll
    for (int s = 0; s < decltype(count)::value; ++s) {
#pragma unroll
      for (int group = 0; group < side / 8; ++group)
        tensor::mma<Type>(sums[group], a[s], b[group][2 * s], b[group][2 * s + 1]);
    }
  });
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
    tile::store(sums, products);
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

// One thread follows one sum through all its instructions. The factors of B are stored by rows.
__global__ void model_sums(matrix::Model model, const matrix::Factor* a, const matrix::Factor* b, int depth,
                           float* sums) {
  float sum = 0;
  for (int done = 0; done < repeats * depth + depth / 2; done += model.depth) {
    const matrix::Factor* row = a + blockIdx.x * depth + done % depth;
    const matrix::Factor* column = b + done % depth * side + threadIdx.x;
    sum = matrix::multiply_add(
        model, [=](int k) { return row[k]; }, [=](int k) { return column[k * side]; }, sum);
  }
  sums[gpu::thread_index()] = sum;
}

Buffer<float> modelled_sums(Case& c, const matrix::Model& model, const MatrixOperands& operands) {
  const auto factor_of = [&](double value) {
    return matrix::factor_of(model, static_cast<std::uint32_t>(format_of(model.type).encode(value)));
  };
  std::vector<matrix::Factor> a(operands.a.size());
  std::vector<matrix::Factor> b(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    a[i] = factor_of(operands.a[i]);
    b[i % operands.depth * side + i / operands.depth] = factor_of(operands.b[i]);
  }
  const auto sums = c.scratch<float>(side * side);
  model_sums<<<side, side, 0, c.stream()>>>(model, c.input(a).data(), c.input(b).data(), operands.depth,
                                            sums.data());
  gpu::check_launch();
  return sums;
}

// Returns nothing where the sums must be exact instead. No model has been tried on AMD's cards.
std::optional<matrix::Model> model_for(Case& c, Element type, const std::string& instruction) {
  if (ASSAY_HIP != 0 || type == Element::i8) return std::nullopt;
  const std::optional<matrix::Model> model = matrix::model_of_card(c.device(), type, instruction);
  // Only Hopper has this instruction, and its model is known to exist. Easier operands could hide the fault.
  if (!model && instruction == "wgmma")
    c.check([] { return "the matrix unit's results fit no model, and those of a healthy Hopper do"; });
  return model;
}

}  // namespace

MatrixLoad matrix_load(Case& c, Element type) {
  const Choice choice = choose_kernel(c, type);
  const int blocks = gpu::resident_blocks(choice.kernel, block_size, c.device());
  const std::optional<matrix::Model> model = model_for(c, type, choice.instruction);
  const auto operands = MatrixOperands::dense(type, model ? Sums::rounded : Sums::exact, c.seed());
  c.metric("operands", model || type == Element::i8 ? "random" : "exact");
  const auto rows = c.input(encoded(operands.a, type));
  const auto columns = c.input(encoded(operands.b, type));
  const auto sums = c.output<float>(static_cast<std::size_t>(blocks) * side * side);
  const auto of_a_block = model ? modelled_sums(c, *model, operands) : c.input(operands.exact_sums(repeats));
  auto* const pairs = reinterpret_cast<float2*>(sums.data());
  const auto launch = [=, stream = c.stream()] {
    choice.kernel<<<blocks, block_size, 0, stream>>>(rows.data(), columns.data(), pairs);
  };
  return {choice.instruction, (2.0 * repeats + 1) * operands.depth * static_cast<double>(sums.size()), sums,
          repeated(c, of_a_block, sums.size()), launch};
}

}  // namespace assay::suite

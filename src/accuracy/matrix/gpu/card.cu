#include <algorithm>
#include <memory>

#include "accuracy/matrix/finder.hpp"
#include "accuracy/matrix/gpu/card.hpp"
#include "accuracy/matrix/gpu/tiles.cuh"

namespace assay::matrix {
namespace {

struct Free {
  void operator()(void* address) const { gpu::ignore(GPU(Free)(address)); }
};

template <class T>
std::unique_ptr<T, Free> allocate(std::size_t count) {
  T* address = nullptr;
  GPU_CALL(Malloc, &address, count * sizeof(T));
  return std::unique_ptr<T, Free>(address);
}

template <class T>
std::unique_ptr<T, Free> upload(const std::vector<T>& values) {
  auto copy = allocate<T>(values.size());
  GPU_CALL(Memcpy, copy.get(), values.data(), values.size() * sizeof(T), GPU(MemcpyHostToDevice));
  return copy;
}

std::vector<float> accumulate(const Instruction& instruction, const std::vector<Dot>& dots, int steps) {
  const std::size_t count = dots.size() / steps;
  if (count == 0) return {};
  const auto tiles = static_cast<unsigned>(gpu::divide_up<std::size_t>(count, tile_rows));
  std::vector<float> c(std::size_t{tiles} * tile_rows);
  const std::size_t lines = c.size() * steps;
  std::vector<Line> rows_and_columns(2 * lines);
  for (std::size_t i = 0; i < count * steps; ++i) {
    const std::size_t place = i / count * c.size() + i % count;
    rows_and_columns[place] = dots[i].a;
    rows_and_columns[lines + place] = dots[i].b;
    if (i < count) c[i] = dots[i].c;
  }
  const auto operands = upload(rows_and_columns);
  const auto sums = upload(c);
  for (Line* rows = operands.get(); rows < operands.get() + lines; rows += c.size())
    instruction.kernel<<<tiles, tile_threads>>>({rows, rows + lines, sums.get(), true});
  gpu::check_launch();
  c.resize(count);
  GPU_CALL(Memcpy, c.data(), sums.get(), c.size() * sizeof(float), GPU(MemcpyDeviceToHost));
  return c;
}

// The tiles of one launch of a proof.
struct Batch {
  Model model;
  std::uint64_t seed;
  std::uint64_t first_tile;

  __device__ Draw draw() const {
    const std::uint64_t tile = first_tile + blockIdx.x;
    return {model.type, model.depth, static_cast<Reach>(tile % reaches), gpu::random_bits(seed, tile)};
  }
};

struct Tally {
  unsigned long long inputs;
  unsigned long long mismatches;
  unsigned has_example;
  Mismatch example;
};

static_assert(tile_threads == tile_columns, "a thread draws and judges one column");

__global__ void __launch_bounds__(tile_threads) draw_tiles(Batch batch, Tiles tiles) {
  const Draw draw = batch.draw();
  const int j = static_cast<int>(threadIdx.x);
  if (j < tile_rows) tiles.row(j) = draw.row(j);
  tiles.column(j) = draw.column(j);
  for (int i = 0; i < tile_rows; ++i) tiles.sum(i, j) = draw.accumulator(i * tile_columns + j);
}

__global__ void __launch_bounds__(tile_threads) judge_tiles(Batch batch, Tiles tiles, Tally* tally) {
  __shared__ Factor a[most_depth][tile_rows];
  __shared__ Factor b[most_depth][tile_columns];
  const Model& model = batch.model;
  const int width = format_of(model.type).width;
  const int j = static_cast<int>(threadIdx.x);
  for (int k = 0; k < model.depth; ++k) {
    if (j < tile_rows) a[k][j] = factor_of(model, element_of(tiles.row(j), width, k));
    b[k][j] = factor_of(model, element_of(tiles.column(j), width, k));
  }
  __syncthreads();
  const Draw draw = batch.draw();
  unsigned long long mismatches = 0;
  for (int i = 0; i < tile_rows; ++i) {
    const float c = draw.accumulator(i * tile_columns + j);
    const float expected =
        multiply_add(model, [&](int k) { return a[k][i]; }, [&](int k) { return b[k][j]; }, c);
    if (same_result(tiles.sum(i, j), expected)) continue;
    if (++mismatches == 1 && atomicExch(&tally->has_example, 1U) == 0)
      tally->example = {{tiles.row(i), tiles.column(j), c}, tiles.sum(i, j)};
  }
  if (mismatches != 0) atomicAdd(&tally->mismatches, mismatches);
  if (j == 0) atomicAdd(&tally->inputs, static_cast<unsigned long long>(tile_size));
}

Proof prove(const Instruction& instruction, const Model& model, std::uint64_t count, std::uint64_t seed) {
  const std::uint64_t all_tiles =
      std::max<std::uint64_t>(gpu::divide_up<std::uint64_t>(count, tile_size), reaches);
  const std::uint64_t at_once = std::min<std::uint64_t>(all_tiles, 8192);
  const auto rows = allocate<Line>(at_once * tile_rows);
  const auto columns = allocate<Line>(at_once * tile_columns);
  const auto sums = allocate<float>(at_once * tile_size);
  const auto tally = upload(std::vector<Tally>(1));
  const Tiles tiles{rows.get(), columns.get(), sums.get(), false};
  for (Batch batch{model, seed, 0}; batch.first_tile < all_tiles; batch.first_tile += at_once) {
    const auto blocks = static_cast<unsigned>(std::min(at_once, all_tiles - batch.first_tile));
    draw_tiles<<<blocks, tile_threads>>>(batch, tiles);
    instruction.kernel<<<blocks, tile_threads>>>(tiles);
    judge_tiles<<<blocks, tile_threads>>>(batch, tiles, tally.get());
    gpu::check_launch();
  }
  Tally total{};
  GPU_CALL(Memcpy, &total, tally.get(), sizeof total, GPU(MemcpyDeviceToHost));
  Proof proof{total.inputs, total.mismatches, std::nullopt};
  if (total.has_example != 0) proof.example = total.example;
  return proof;
}

std::vector<Instruction> instructions_of(const DeviceInfo& device, Element type) {
  if (type == Element::f16) return instructions_for<Element::f16>(device);
  if (type == Element::bf16) return instructions_for<Element::bf16>(device);
  if (type == Element::tf32) return instructions_for<Element::tf32>(device);
  if (type == Element::e4m3) return instructions_for<Element::e4m3>(device);
  if (type == Element::e5m2) return instructions_for<Element::e5m2>(device);
  throw gpu::Unavailable(std::string("Assay has no model of a matrix unit for ") + format_of(type).name);
}

[[maybe_unused]] const bool registered = (find_units = units_of_card) != nullptr;

}  // namespace

std::vector<Unit> units_of_card(const DeviceInfo& device, Element type) {
  std::vector<Unit> units;
  for (const Instruction& instruction : instructions_of(device, type)) {
    units.push_back({type, instruction.name, instruction.depth,
                     [instruction](const std::vector<Dot>& dots, int steps) {
                       return accumulate(instruction, dots, steps);
                     },
                     [instruction](const Model& model, std::uint64_t count, std::uint64_t seed) {
                       return prove(instruction, model, count, seed);
                     }});
  }
  return units;
}

std::optional<Model> model_of_card(const DeviceInfo& device, Element type, const std::string& instruction) {
  try {
    for (const Unit& unit : units_of_card(device, type)) {
      if (unit.instruction != instruction) continue;
      if (const Fit fit = find_model(unit); fit.is_exact) return fit.model;
    }
    return std::nullopt;
  } catch (const gpu::Unavailable&) {
    return std::nullopt;
  }
}

}  // namespace assay::matrix

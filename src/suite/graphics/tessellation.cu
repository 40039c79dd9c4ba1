// Subdivides curved triangles (quadratic Bezier patches) into an indexed mesh. Each level splits every
// triangle in four. By default there are fewer patches at the higher levels, so that all make as many
// triangles.
#include <cmath>
#include <cstdint>

#include "assay/assay.hpp"
#include "suite/common/launch.cuh"
#include "suite/graphics/frame.hpp"

namespace assay::suite {
namespace {

using gpu::thread_count;
using gpu::thread_index;

constexpr unsigned block_size = 256;
constexpr unsigned usual_triangles = 1U << 24U;
// A patch has corners a, b and c, then a point for each of the edges ab, bc and ca; each point has x, y and
// z.
constexpr int numbers_in_patch = 6 * 3;
// With 11 bits here and 12 in the weights of level 6, floats hold every vertex exactly.
constexpr Range control_range{-2047, 2047};

// A patch's vertices and triangles are numbered in rows, from corner a to edge bc.
struct Mesh {
  unsigned patches;
  unsigned level;

  __host__ __device__ unsigned rows() const { return 1U << level; }
  __host__ __device__ unsigned patch_vertices() const { return (rows() + 1) * (rows() + 2) / 2; }
  __host__ __device__ std::size_t vertices() const { return std::size_t{patches} * patch_vertices(); }
  __host__ __device__ std::size_t triangles() const { return std::size_t{patches} << (2 * level); }
};

// Each thread of the block gives three values, and they leave as consecutive words.
template <class T>
__device__ void store_triples(const T (&triple)[3], T* target, std::size_t triples) {
  __shared__ T staged[3 * block_size];
  for (unsigned k = 0; k < 3; ++k) staged[3 * threadIdx.x + k] = triple[k];
  __syncthreads();
  const std::size_t first = std::size_t{blockIdx.x} * 3 * block_size;
  for (unsigned k = 0; k < 3; ++k) {
    const unsigned word = k * block_size + threadIdx.x;
    if (first + word < 3 * triples) target[first + word] = staged[word];
  }
}

__device__ unsigned whole_root(unsigned square) { return static_cast<unsigned>(sqrtf(square + 0.5F)); }

__global__ void place_vertices(const std::int16_t* __restrict__ controls, Mesh mesh, float* positions) {
  const auto index = static_cast<unsigned>(thread_index());
  const unsigned patch = min(index / mesh.patch_vertices(), mesh.patches - 1);
  const unsigned vertex = index % mesh.patch_vertices();
  const unsigned row = (whole_root(8 * vertex + 1) - 1) / 2;
  const auto c = static_cast<int>(vertex - row * (row + 1) / 2);
  const int b = static_cast<int>(row) - c;
  const auto a = static_cast<int>(mesh.rows() - row);
  const int weights[] = {a * a, b * b, c * c, 2 * a * b, 2 * b * c, 2 * c * a};
  const float scale = 1 / static_cast<float>(mesh.rows() * mesh.rows());
  const std::int16_t* points = controls + std::size_t{patch} * numbers_in_patch;
  float position[3];
  for (int axis = 0; axis < 3; ++axis) {
    int sum = 0;
    for (int point = 0; point < 6; ++point) sum += weights[point] * points[3 * point + axis];
    position[axis] = sum * scale;
  }
  store_triples(position, positions, mesh.vertices());
}

__global__ void connect_vertices(Mesh mesh, std::uint32_t* indices) {
  const auto index = static_cast<unsigned>(thread_index());
  const unsigned triangle = index & (mesh.rows() * mesh.rows() - 1);
  const unsigned row = whole_root(triangle);
  const unsigned place = triangle - row * row;
  const unsigned above =
      (index >> (2 * mesh.level)) * mesh.patch_vertices() + row * (row + 1) / 2 + place / 2;
  const unsigned below = above + row + 1;
  const bool points_up = place % 2 == 0;
  const std::uint32_t corners[] = {above, points_up ? below : below + 1, points_up ? below + 1 : above + 1};
  store_triples(corners, indices, mesh.triangles());
}

// De Casteljau's construction, for one coordinate.
__device__ float reference_coordinate(const std::int16_t* points, float a, float b, float c) {
  const auto blend = [&](int i, int j, int k) {
    return a * points[3 * i] + b * points[3 * j] + c * points[3 * k];
  };
  return a * blend(0, 3, 5) + b * blend(3, 1, 4) + c * blend(5, 4, 2);
}

// One thread walks a whole patch, and counts its vertices and triangles as it goes.
__global__ void reference_mesh(const std::int16_t* controls, Mesh mesh, float* positions,
                               std::uint32_t* indices) {
  const auto rows = static_cast<float>(mesh.rows());
  for (std::size_t patch = thread_index(); patch < mesh.patches; patch += thread_count()) {
    std::size_t vertex = patch * mesh.patch_vertices();
    std::uint32_t* next = indices + 3 * patch * mesh.rows() * mesh.rows();
    const auto emit = [&](std::size_t first, std::size_t second, std::size_t third) {
      *next++ = first;
      *next++ = second;
      *next++ = third;
    };
    for (unsigned row = 0; row <= mesh.rows(); ++row) {
      for (unsigned column = 0; column <= row; ++column, ++vertex) {
        for (int axis = 0; axis < 3; ++axis) {
          positions[3 * vertex + axis] =
              reference_coordinate(controls + patch * numbers_in_patch + axis, 1 - row / rows,
                                   (row - column) / rows, column / rows);
        }
        if (row == mesh.rows()) continue;
        emit(vertex, vertex + row + 1, vertex + row + 2);
        if (column < row) emit(vertex, vertex + row + 2, vertex + 1);
      }
    }
  }
}

void tessellation(Case& c) {
  const auto level = c.get<unsigned>("level");
  const Mesh mesh{static_cast<unsigned>(scene_objects_or(usual_triangles >> (2 * level))), level};
  const auto controls = c.input<std::int16_t>(std::size_t{mesh.patches} * numbers_in_patch, control_range);
  const auto positions = c.output<float>(3 * mesh.vertices());
  const auto indices = c.output<std::uint32_t>(3 * mesh.triangles());
  const auto expected_positions = c.scratch<float>(positions.size());
  const auto expected_indices = c.scratch<std::uint32_t>(indices.size());
  launch_plainly(c, reference_mesh, controls.data(), mesh, expected_positions.data(),
                 expected_indices.data());
  c.expect(positions, expected_positions);
  c.expect(indices, expected_indices);
  c.items(static_cast<double>(mesh.triangles()), "triangles");
  c.rate("vertex_rate", static_cast<double>(mesh.vertices()), "vertices");
  c.bytes(0);
  const auto blocks = [](std::size_t threads) {
    return static_cast<unsigned>(gpu::divide_up<std::size_t>(threads, block_size));
  };
  c.measure([&] {
    place_vertices<<<blocks(mesh.vertices()), block_size, 0, c.stream()>>>(controls.data(), mesh,
                                                                           positions.data());
    connect_vertices<<<blocks(mesh.triangles()), block_size, 0, c.stream()>>>(mesh, indices.data());
  });
}

ASSAY_BENCH(tessellation).name("Tessellation").order(9).weight(0.15).choices("level", {1, 2, 4, 6});

}  // namespace
}  // namespace assay::suite

// A thing that computes dot products: one instruction of a card for one input type, or a simulation.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "accuracy/matrix/draw.hpp"
#include "assay/device_info.hpp"

namespace assay::matrix {

inline constexpr Element input_types[] = {Element::f16, Element::bf16, Element::tf32, Element::e4m3,
                                          Element::e5m2};

struct Dot {
  Line a;
  Line b;
  float c;
};

struct Mismatch {
  Dot dot;
  float result;  // the unit's
};

struct Proof {
  std::uint64_t inputs = 0;
  std::uint64_t mismatches = 0;
  std::optional<Mismatch> example;
};

struct Unit {
  Element type = Element::f16;
  std::string instruction;  // "wgmma", "mma" or "mfma"
  int depth = 0;            // the products in one instruction
  // Takes the dots as `steps` equal groups, and puts each group through one instruction. The results of a
  // group are the next one's C, and those of the last are returned.
  std::function<std::vector<float>(const std::vector<Dot>&, int steps)> accumulate;
  // Holds the unit to a model on at least this many dot products, of every Reach.
  std::function<Proof(const Model&, std::uint64_t count, std::uint64_t seed)> prove;

  // Returns c + a.b for each, from one instruction.
  std::vector<float> compute(const std::vector<Dot>& dots) const { return accumulate(dots, 1); }
};

// The file that has a card's units sets this before main, in a program that links one.
inline std::vector<Unit> (*find_units)(const DeviceInfo&, Element) = nullptr;

// Returns the model's result for a Dot.
float predict(const Model& model, const Dot& dot);

// Returns independent dot products.
std::vector<Dot> draw_dots(const Unit& unit, Reach reach, int count, std::uint64_t seed);

}  // namespace assay::matrix

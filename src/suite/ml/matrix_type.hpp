// The number types that tensor cores multiply.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "assay/value.hpp"
#include "gpu/matrix_sum.hpp"
#include "number/format.hpp"

namespace assay::suite {

inline constexpr Element matrix_types[] = {Element::tf32, Element::f16, Element::bf16, Element::e4m3,
                                           Element::i8};

// Records and peak rates call E4M3 "fp8".
inline std::string matrix_type_name(Element type) { return type == Element::e4m3 ? "fp8" : to_string(type); }

inline std::vector<Value> matrix_type_names() {
  std::vector<Value> names;
  for (const Element type : matrix_types) names.emplace_back(matrix_type_name(type));
  return names;
}

inline Element matrix_type_named(const std::string& name) {
  for (const Element type : matrix_types) {
    if (matrix_type_name(type) == name) return type;
  }
  throw std::invalid_argument("tensor cores do not multiply " + name);
}

}  // namespace assay::suite

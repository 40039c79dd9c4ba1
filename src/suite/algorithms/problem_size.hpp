#pragma once

#include <cstddef>

#include "assay/case.hpp"
#include "suite/config.hpp"

namespace assay::suite {

// The configured number of elements, or else `preferred`, halved until it fits the free memory.
inline std::size_t problem_size(Case& c, std::size_t preferred, std::size_t bytes_an_element) {
  if (config().elements > 0) return config().elements;
  const std::size_t room = c.free_memory() / 4 * 3;
  while (preferred > 1 && preferred * bytes_an_element > room) preferred /= 2;
  return preferred;
}

}  // namespace assay::suite

// An axis of sizes that read well in a table.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <vector>

#include "assay/value.hpp"

namespace assay::suite {

// "64KiB" for 16, "1GiB" for 30.
inline std::string size_label(unsigned log2_bytes) {
  constexpr const char* units[] = {"B", "KiB", "MiB", "GiB"};
  return std::to_string(1U << log2_bytes % 10) + units[log2_bytes / 10];
}

inline std::vector<Value> size_labels(std::initializer_list<unsigned> log2_bytes) {
  std::vector<Value> labels;
  for (const unsigned bits : log2_bytes) labels.emplace_back(size_label(bits));
  return labels;
}

inline std::size_t labelled_bytes(const std::string& label) {
  for (unsigned bits = 0; bits < 40; ++bits) {
    if (size_label(bits) == label) return std::size_t{1} << bits;
  }
  throw std::invalid_argument("'" + label + "' is no size");
}

}  // namespace assay::suite

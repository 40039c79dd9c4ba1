#pragma once

#include <cstdint>
#include <string>

namespace assay::accuracy {

// The floats from one ordinal to another, both included.
struct InputRange {
  std::uint32_t first;
  std::uint32_t last;

  // "LO:HI". Each end is the nearest float, as it would be in a program, and -0 is below 0. Throws a
  // UsageError.
  static InputRange parse(const std::string& text);
  // It parses to the same range.
  std::string text() const;
};

}  // namespace assay::accuracy

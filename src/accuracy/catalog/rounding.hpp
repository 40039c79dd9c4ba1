// Which number of a format is the right result for a true value.
#pragma once

#include <array>
#include <cstdint>

#include "base/portable.hpp"

namespace assay::accuracy {

enum class Direction : std::uint8_t { nearest, zero, up, down };
inline constexpr std::array direction_names = {"nearest", "zero", "up", "down"};

struct Rounding {
  Direction direction = Direction::nearest;
  bool saturates = false;  // a value beyond the largest number, even an infinite one, gives that number
  // 1 for x + y, -1 for x - y, and otherwise 0. The sign of a sum that cancels depends on the direction.
  int addend_sign = 0;

  ASSAY_HOST_DEVICE bool is_usual() const { return direction == Direction::nearest && !saturates; }
};

}  // namespace assay::accuracy

// The scheduling benchmarks' work: steps of a linear congruential generator. It has the full period, so a
// lost or repeated launch changes the result, and the host can jump any number of steps at once.
#pragma once

#include <cstdint>
#include <vector>

#include "gpu/kernel.cuh"

namespace assay::suite {

using State = std::uint32_t;

constexpr State generator_multiplier = 1664525;
constexpr State generator_increment = 1013904223;

__device__ inline State advanced(State x, int steps) {
#pragma unroll 1  // unrolled, the steps would be folded into one
  for (int step = 0; step < steps; ++step) x = x * generator_multiplier + generator_increment;
  return x;
}

// Many steps as one multiply-add, found by squaring.
class Jump {
 public:
  explicit Jump(unsigned steps) {
    State multiplier = generator_multiplier;
    State increment = generator_increment;
    for (; steps > 0; steps /= 2) {
      if (steps % 2 == 1) {
        multiplier_ *= multiplier;
        increment_ = increment_ * multiplier + increment;
      }
      increment *= multiplier + 1;
      multiplier *= multiplier;
    }
  }

  State operator()(State x) const { return x * multiplier_ + increment_; }

 private:
  State multiplier_ = 1;
  State increment_ = 0;
};

inline std::vector<State> advanced_on_host(std::vector<State> states, unsigned steps) {
  const Jump jump(steps);
  for (State& x : states) x = jump(x);
  return states;
}

}  // namespace assay::suite

#pragma once

#include "assay/case.hpp"
#include "suite/common/elapsed.cuh"

namespace assay::suite {

template <long long Cycles>
__global__ void rest() {
  CycleCounter counter;
  counter.start();
  while (counter.elapsed() < Cycles) {
  }
}

// Rests the card for about 3 ms between calls. Without that, tensor work lowers its clock at random moments,
// by up to 7%, for many calls.
template <long long Cycles = 6'000'000>
void rest_before_each_call(Case& c) {
  c.reset([stream = c.stream()] { rest<Cycles><<<1, 1, 0, stream>>>(); });
}

}  // namespace assay::suite

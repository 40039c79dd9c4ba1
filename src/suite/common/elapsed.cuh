// Time as a kernel sees it.
#pragma once

#include "gpu/kernel.cuh"

namespace assay::suite {

struct Elapsed {
  long long cycles;       // of this multiprocessor
  long long nanoseconds;  // 0 under HIP
};

__device__ inline Elapsed now() {
  long long nanoseconds = 0;  // NOLINT(misc-const-correctness): the assembly writes it
#if !ASSAY_HIP
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds) : : "memory");
#endif
  return {clock64(), nanoseconds};
}

__device__ inline Elapsed since(Elapsed start) {
  const Elapsed end = now();
  return {end.cycles - start.cycles, end.nanoseconds - start.nanoseconds};
}

}  // namespace assay::suite

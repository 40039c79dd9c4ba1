// Which multiprocessor a thread is on. The numbers can have gaps, and under HIP two may share one.
#pragma once

#include "gpu/kernel.cuh"

namespace assay::suite {

#if ASSAY_HIP
template <int Register, int First, int Bits>
__device__ unsigned hardware_field() {
  return __builtin_amdgcn_s_getreg((Bits - 1) << 11 | First << 6 | Register);
}
#endif

// HIP 5.2's __smid drops a bit of gfx90a's shader engine, and on gfx1030 reads a register that is not there.
__device__ inline unsigned multiprocessor_number() {
#if defined(__gfx90a__)
  constexpr int hw_id = 4;
  return hardware_field<hw_id, 8, 8>();  // the engine, the array and the compute unit
#elif defined(__gfx1030__)
  constexpr int hw_id1 = 23;
  const unsigned array = hardware_field<hw_id1, 18, 2>() * 2 + hardware_field<hw_id1, 16, 1>();
  return array * 16 + hardware_field<hw_id1, 10, 4>();
#elif ASSAY_HIP
  return __smid();
#else
  unsigned number = 0;  // NOLINT(misc-const-correctness): the assembly writes it
  asm volatile("mov.u32 %0, %%smid;" : "=r"(number));
  return number;
#endif
}

}  // namespace assay::suite

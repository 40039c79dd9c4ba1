// CUDA's intrinsics, as they are without --use_fast_math, which would make them flush more.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <map>
#include <string>
#include <utility>

#include "accuracy/catalog/intrinsic_table.hpp"
#include "accuracy/judge/gpu/apply.cuh"
#include "accuracy/providers/vendor_calls.hpp"

#if CUDART_VERSION < 12080 || defined(__clang__)  // whose own CUDA headers lack the new ones
#define ASSAY_SKIP(...)
#define ASSAY_AVAILABLE(TABLE, ROW) TABLE(ROW, ASSAY_SKIP)
#else
#include <cuda_fp4.h>
#include <cuda_fp8.h>
#define ASSAY_AVAILABLE(TABLE, ROW) TABLE(ROW, ROW)
#endif

namespace assay::accuracy::vendor {
namespace {

__device__ float2 sine_and_cosine(float x) {
  float2 both{};
  __sincosf(x, &both.x, &both.y);
  return both;
}

#define ASSAY_DEFINE_INTRINSIC(name, function, Number, form, call)                         \
  struct function##_##Number##_##form {                                                    \
    __device__ auto operator()(Number x, [[maybe_unused]] Number y) const { return call; } \
  };
ASSAY_AVAILABLE(ASSAY_INTRINSICS, ASSAY_DEFINE_INTRINSIC)
ASSAY_AVAILABLE(ASSAY_CASTS, ASSAY_DEFINE_INTRINSIC)
#undef ASSAY_DEFINE_INTRINSIC

}  // namespace

GpuCall intrinsic_call(const Function& function) {
#define ASSAY_CALL_OF(name, function, Number, form, call) \
  {{#name, FunctionRow::function}, each_on_gpu<Number, function##_##Number##_##form>()},
#define ASSAY_CAST_OF(name, result, Number, form, call) \
  {{#name, FunctionRow::cast}, each_on_gpu<Number, result##_##Number##_##form>()},
  const std::map<std::pair<std::string, FunctionRow>, GpuCall> calls = {
      ASSAY_AVAILABLE(ASSAY_INTRINSICS, ASSAY_CALL_OF) ASSAY_AVAILABLE(ASSAY_CASTS, ASSAY_CAST_OF)};
#undef ASSAY_CAST_OF
#undef ASSAY_CALL_OF
  const auto found = calls.find({function.c_name, static_cast<FunctionRow>(function.family->row)});
  if (found == calls.end()) throw gpu::Unavailable("not in this version of CUDA");
  return found->second;
}

}  // namespace assay::accuracy::vendor

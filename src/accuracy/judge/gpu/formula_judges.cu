// The judges of formulas: one for floats, and one for doubles. Both interpret the formula.
#include "accuracy/formula/evaluator.hpp"
#include "accuracy/judge/gpu/judge_kernel.cuh"
#include "accuracy/judge/judging.hpp"

namespace assay::accuracy::formula {
namespace {

struct Narrow {
  static constexpr bool takes_y = true;
  Evaluator formula;
  __device__ Rough operator()(double x, double y) const { return formula.rough(x, y); }
};

struct Wide {
  static constexpr bool takes_y = true;
  Evaluator formula;
  __device__ Estimate operator()(double x, double y) const { return formula.precise(x, y); }
};

void launch(Stream stream, const Judging& work, const Evaluator& formula) {
  if (work.format.width == 64) {
    launch_judge<Bits>(stream, work, Wide{formula});
  } else {
    launch_judge<std::uint32_t>(stream, work, Narrow{formula});
  }
}

[[maybe_unused]] const bool implemented = (gpu_kernels.judge_formula = launch) != nullptr;

}  // namespace
}  // namespace assay::accuracy::formula

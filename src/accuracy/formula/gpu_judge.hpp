// The kernels that judge results against a formula.
#pragma once

#include "assay/stream.hpp"

namespace assay::accuracy {

struct Judging;

namespace formula {

struct Evaluator;

// gpu/formula_judges.cu sets it before main, in a build that has kernels. `formula` points into device memory.
inline void (*launch_gpu_judge)(Stream stream, const Judging& job, const Evaluator& formula) = nullptr;

}  // namespace formula
}  // namespace assay::accuracy

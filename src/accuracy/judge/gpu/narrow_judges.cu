// A judge of floats for each row of the function table.
#include <array>

#include "accuracy/catalog/functions.hpp"
#include "accuracy/judge/gpu/judge_kernel.cuh"
#include "accuracy/reference/truths.hpp"

namespace assay::accuracy {
namespace {

// Kernels are slow to compile, so only the default table's functions get a second one.
template <class Truth, Set ItsSet>
void launch_row(Stream stream, const Judging& work) {
  if constexpr (ItsSet == Set::usual) {
    launch_quickest_judge<Truth>(stream, work);
  } else {
    launch_judge<std::uint32_t, Truth>(stream, work);
  }
}

void launch(std::size_t row, Stream stream, const Judging& work) {
#define ASSAY_JUDGE_OF(name, arguments, set, rough, precise, ...) \
  &launch_row<truths::precise##_row::Narrow, Set::set>,
  static const std::array judges = {ASSAY_FUNCTION_TABLE(ASSAY_JUDGE_OF)};
#undef ASSAY_JUDGE_OF
  judges.at(row)(stream, work);
}

[[maybe_unused]] const bool implemented = (gpu_kernels.judge_narrow = launch) != nullptr;

}  // namespace
}  // namespace assay::accuracy

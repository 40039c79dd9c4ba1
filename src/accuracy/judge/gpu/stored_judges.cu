// The judges of every type and rounding. They read the true values from memory, so they serve all references.
#include "accuracy/judge/gpu/judge_kernel.cuh"

namespace assay::accuracy {
namespace {

using detail::judge_block;

template <class Word>
__device__ auto truth_at(const void* values, StoredTruths::Kind kind, unsigned i) {
  if constexpr (sizeof(Word) == sizeof(double)) {
    return static_cast<const Estimate*>(values)[i];
  } else {
    if (kind == StoredTruths::Kind::precise) return narrowed(static_cast<const Estimate*>(values)[i]);
    if (kind == StoredTruths::Kind::rough) return Rough{static_cast<const Rough*>(values)[i]};
    return Rough{static_cast<const double*>(values)[i], 0};
  }
}

template <class Word, class InputWord>
__global__ void __launch_bounds__(judge_block) judge_stored(const Judging work, const StoredTruths truths) {
  const Format results = sizeof(Word) == sizeof(double) ? format_of(Element::f64) : work.result_format;
  const Standard<Word, InputWord> standard{results.in<Word>(), work.format.in<InputWord>(), work.rule,
                                           work.knows_sides};
  const Batch& batch = work.batch;
  detail::judge_block_of(work, standard, [&](auto& scorer, unsigned begin, unsigned end) {
    for (unsigned i = begin + threadIdx.x; i < end; i += judge_block) {
      const auto x =
          static_cast<InputWord>(batch.x != nullptr ? work.format.load(batch.x, i) : batch.first_bits + i);
      const auto y = static_cast<InputWord>(batch.y != nullptr ? work.format.load(batch.y, i) : 0);
      const std::uint32_t index = work.first_index + i;
      scorer.take(index, work.tags_are_inputs ? packed(x, y, batch.y != nullptr) : index,
                  {x, y, static_cast<Word>(results.load(batch.results, i))},
                  [&](double, double, bool are_flushed) {
                    return truth_at<Word>(are_flushed ? truths.if_flushed : truths.values, truths.kind, i);
                  });
    }
  });
}

void launch(Stream stream, const Judging& work, const StoredTruths& truths) {
  auto kernel = judge_stored<std::uint32_t, std::uint32_t>;
  if (work.format.width == 64) kernel = judge_stored<std::uint32_t, Bits>;
  if (work.result_format.width == 64) kernel = judge_stored<Bits, Bits>;
  kernel<<<detail::blocks_for(work), judge_block, 0, stream>>>(work, truths);
  gpu::check_launch();
}

[[maybe_unused]] const bool implemented = (gpu_kernels.judge_stored = launch) != nullptr;

}  // namespace
}  // namespace assay::accuracy

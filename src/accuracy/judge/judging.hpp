// What passes between the host's half of a sweep and its kernels.
#pragma once

#include <cstddef>
#include <cstdint>

#include "accuracy/judge/subject.hpp"

namespace assay::accuracy {
namespace formula {
struct Evaluator;
}
class Interpolant;

// What the kernels find in one piece. It lies in device memory.
struct DeviceFindings {
  static constexpr unsigned most_listed = 1U << 18U;

  Tally tally;
  unsigned all_deferred;
  unsigned deferred_count;  // these two stop soon after their list is full
  unsigned failure_count;
  Listed deferred[most_listed];
  Listed failures[most_listed];
};

// The results of each box that a judge is to look at.
struct Picks {
  std::uint16_t* places;  // in the box. Each box has room for all of its inputs
  std::uint32_t* counts;  // a box with all of its inputs picked need not list them
};

// One launch of a judge. That of a reference takes only floats or only doubles, which round as usual.
struct Judging {
  Batch batch;
  std::uint32_t first_index;   // of the batch, in its piece
  std::uint32_t block_inputs;  // in a search, those of one box
  Format format;               // of the inputs
  Format result_format;
  Rule rule;
  bool knows_sides;
  bool tags_are_inputs;
  bool lists_failures;
  DeviceFindings* findings;
  BoxScore* box_scores;  // null, or one for each block
  Picks picks;           // null, to judge all
  void* truths;          // if set, nothing is judged, and the Rough or Estimate of each input goes here
};

// A reference's values for a batch, in device memory.
struct StoredTruths {
  enum class Kind : std::uint8_t { rough, precise, doubles };

  Kind kind;
  const void* values;
  const void* if_flushed;  // with zeros for subnormal inputs, where the rule flushes
};

// The kernels that every sweep shares. Their files fill this in before main, in a build that has them.
struct GpuKernels {
  // Writes the inputs from index `first` on into the batch's arrays.
  void (*draw)(Stream stream, const Inputs& inputs, std::uint64_t first, void* x, void* y,
               std::uint32_t count);
  // These judge against one row of the function table: numbers of up to 32 bits, and doubles.
  void (*judge_narrow)(std::size_t row, Stream stream, const Judging& work);
  void (*judge_wide)(std::size_t row, Stream stream, const Judging& work);
  // `formula` points into device memory.
  void (*judge_formula)(Stream stream, const Judging& work, const formula::Evaluator& formula);
  // Writes a batch's inputs as floats or doubles.
  void (*widen)(Stream stream, const Format& from, const Batch& batch, bool flushes, const Format& to,
                void* x, void* y);
  // Judges any types and any rounding.
  void (*judge_stored)(Stream stream, const Judging& work, const StoredTruths& truths);
  // These write each box's nodes, fit its interpolant to their true values, and fill in `work.picks`.
  void (*draw_nodes)(Stream stream, const Box* boxes, std::uint32_t count, Bits* x);
  void (*interpolate)(Stream stream, const Box* boxes, std::uint32_t count, const Estimate* truths,
                      Interpolant* fitted);
  void (*screen)(Stream stream, const Judging& work, const Interpolant* fitted);
};

inline GpuKernels gpu_kernels{};

}  // namespace assay::accuracy

#include "accuracy/sweep.hpp"

#include <algorithm>
#include <stdexcept>

#include "accuracy/exact.hpp"
#include "accuracy/host_sink.hpp"
#include "result/text.hpp"

namespace assay::accuracy {
namespace {

Tally settle(const Function& function, const std::vector<Deferred>& deferred) {
  std::vector<std::uint32_t> inputs;
  inputs.reserve(deferred.size());
  for (const auto& result : deferred) inputs.push_back(result.input);
  const std::vector<Exact> exact = exact_values(function, inputs);

  HostSink sink;
  Scorer scorer(sink);
  for (std::size_t i = 0; i < deferred.size(); ++i) {
    scorer.take(deferred[i].input, deferred[i].got, judge<gpu::F32>(deferred[i].got, exact[i].value));
  }
  scorer.finish();
  return sink.tally();
}

}  // namespace

Swept sweep(Subject& subject, const Function& function, const Inputs& inputs, const Progress& progress) {
  Swept swept;
  std::uint64_t piece = subject.piece_size();
  for (std::uint64_t done = 0; done < inputs.count;) {
    const std::uint64_t count = std::min(piece, inputs.count - done);
    const std::optional<Findings> findings = subject.sweep(inputs, done, count);
    if (!findings) {
      piece = std::max<std::uint64_t>(count / 8, 1);
      continue;
    }
    swept.tally.merge(findings->tally);
    swept.tally.merge(settle(function, findings->deferred));
    swept.settled_by_mpfr += findings->deferred.size();
    done += count;
    piece = std::min(2 * piece, subject.piece_size());
    progress(static_cast<double>(done) / static_cast<double>(inputs.count));
  }
  if (swept.tally.inputs() != inputs.count) {
    throw std::runtime_error(
        formatted("the sweep judged {} inputs of {}", swept.tally.inputs(), inputs.count));
  }
  return swept;
}

}  // namespace assay::accuracy

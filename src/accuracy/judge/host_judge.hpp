// Runs the judge on the host: for a provider that runs there, and for the results that go to MPFR.
#pragma once

#include <cstdint>
#include <vector>

#include "accuracy/judge/reference.hpp"
#include "accuracy/judge/scorer.hpp"
#include "accuracy/judge/subject.hpp"

namespace assay::accuracy {

// Judges a whole piece on all cores, given its inputs and results.
PieceFindings judge_on_host(const Reference& reference, const Piece& piece, const Batch& batch);

// Returns a probe for each input of a batch that has its results.
std::vector<Probe> probe_on_host(const Reference& reference, const Formats& formats, const Batch& batch);

// Judges deferred results against their exact values. What it defers again is undecided.
PieceFindings settle(const Reference& reference, const Piece& piece, const std::vector<Listed>& deferred);

// These judge one result: against the reference's value in a probe, or against MPFR's.
Verdict judge_probe(const Reference& reference, const Formats& formats, Input input, Bits got,
                    const Probe& probe, const Rounding& rounding = {});
Verdict judge_exactly(const Reference& reference, const Formats& formats, const Rule& rule, Input input,
                      Bits got);

}  // namespace assay::accuracy

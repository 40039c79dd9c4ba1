// What the threads of a healthy multiprocessor answer, worked out on the host.
#pragma once

#include <optional>
#include <vector>

#include "accuracy/matrix/model.hpp"
#include "suite/check/work.hpp"

namespace assay::suite {

// Whether the unit's reference needs a model of how the card rounds.
inline bool needs_model(Unit unit) { return unit > Unit::matrix_f64 && unit != Unit::matrix_i8; }

// Returns the signatures of a block's first 32 threads, or of fewer if the work is long. There are none if a
// model is needed and missing.
std::vector<Signature> reference_of(const Work& work, const std::optional<matrix::Model>& model);

// Whether a thread has given the host's answer, as far as the host can know it.
bool agrees_with_reference(Unit unit, const Signature& got, const Signature& expected);

}  // namespace assay::suite

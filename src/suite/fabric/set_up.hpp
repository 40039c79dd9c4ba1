#pragma once

#include "suite/check/node_tests.hpp"

namespace assay::suite {

// Runs a test that needs a library. One that is absent or cannot start says nothing about a card that still
// works, so the record is then undecided.
template <NodeTest Test>
Record undecided_if_unavailable(const NodeTestRun& run) {
  try {
    return Test(run);
  } catch (const gpu::Unavailable& reason) {
    if (!run.session.device().usable()) throw;
    Record record = run.subject;
    record.status = Status::skipped;
    record.undecided = true;
    record.message = reason.what();
    return record;
  }
}

}  // namespace assay::suite

// What the quick tests and the burn share.
#pragma once

#include <cstdint>

#include "suite/check/memory_test.hpp"
#include "suite/check/node_tests.hpp"
#include "suite/check/vote.hpp"

namespace assay::suite {

// Reads the settings `faulty_unit` and `faulty_multiprocessor`.
Injection injection_of(const NodeTestRun& run);

// Runs the memory test with no other work, until it has been through every pattern or has found a fault.
void finish_cycle(MemoryTest& test, Kernels& kernels);

}  // namespace assay::suite

#pragma once

#include "accuracy/sweep.hpp"
#include "assay/record.hpp"

namespace assay::accuracy {

// Sweeps, audits and holds to the bound, and fills in the record. Throws if the audit fails.
void assess(Subject& subject, const Function& function, const Inputs& inputs, const Bound& bound,
            const Progress& progress, Record& record);

}  // namespace assay::accuracy

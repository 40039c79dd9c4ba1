// MPFR's second opinion on a sweep's reference.
#pragma once

#include <functional>

#include "accuracy/judge/subject.hpp"
#include "accuracy/sweep/findings.hpp"
#include "accuracy/sweep/plan.hpp"

namespace assay::accuracy {

// Runs each worst case, the special cases in range and a random sample again, and fills in the results of the
// first two. Throws if the reference at any of them disagrees with MPFR.
void audit(Subject& subject, const Reference& reference, const Plan& plan, Findings& findings);

// Whether a reference that is certain judges this input as MPFR does, to within the doubt that it admits.
bool agrees_with_mpfr(const Reference& reference, const Formats& formats, Input input, const Probe& probe);

// Has MPFR judge a sample of the inputs that the sweep left undecided, and adds the misrounded ones to the
// special cases. It can take long, and calls `on_step` meanwhile.
void sample_the_undecided(Subject& subject, const Reference& reference, const Plan& plan,
                          const std::function<void()>& on_step, Findings& findings);

}  // namespace assay::accuracy

// The user's own functions for an OpenCL device.
#pragma once

#include <string>

#include "accuracy/sweep/plan.hpp"
#include "accuracy/user/code.hpp"

namespace assay::cli {

// Builds the code once, so that a mistake shows before the run, and returns the settings of its task. It
// marks the subject as skipped if the device lacks its type. Throws a UsageError after the compiler's
// messages.
Params opencl_settings(const accuracy::user::Code& code, bool has_y, const accuracy::Settings& settings,
                       Record& subject);

}  // namespace assay::cli

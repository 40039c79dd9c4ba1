#pragma once

#include <optional>
#include <string>

#include "accuracy/audit.hpp"
#include "accuracy/functions.hpp"
#include "assay/record.hpp"

namespace assay::accuracy {

// `typed` is "opencl", "cuda", "cr" or a number of ulps. Throws a UsageError.
Bound bound_for(const Function& function, const std::string& typed);

// Why the function fails, if it does: a wrong NaN, a wrong special case or a broken bound.
std::optional<std::string> breach(const Witnesses& witnesses, const Bound& bound);

}  // namespace assay::accuracy

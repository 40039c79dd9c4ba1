#pragma once

#include <functional>
#include <memory>

#include "accuracy/subject.hpp"

namespace assay::accuracy {

// Runs on all cores, so both functions must be safe to call from several threads.
std::unique_ptr<Subject> make_host_subject(std::function<float(float)> tested,
                                           std::function<double(double)> reference);

}  // namespace assay::accuracy

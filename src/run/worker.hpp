#pragma once

namespace assay::runner {

// The argument that makes the program a worker.
inline constexpr const char* worker_argument = "--worker";

// Answers the supervisor until it hangs up. All GPU work happens here.
void serve();

}  // namespace assay::runner

#include "cli/suite_request.hpp"

namespace assay::cli {

ExitCode bench(const Invocation& invocation) {
  SuiteRequest request;
  CommonFlags common;
  harness::Flags flags("assay bench", "Runs the hardware benchmarks, and checks the result of each.",
                       SuiteRequest::help_on_keys());
  request.declare(flags);
  request.declare_explain(flags);
  common.declare(flags);
  if (!invocation.parse(flags) || request.answer_without_gpu()) return ExitCode::passed;
  CommandRun run(invocation, common);
  return request.execute(run);
}

}  // namespace assay::cli

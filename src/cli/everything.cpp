// Bare `assay`: the suite and the default accuracy table.
#include "cli/campaign.hpp"
#include "cli/suite_request.hpp"
#include "cli/tasks.hpp"
#include "report/streams.hpp"

namespace assay::cli {

ExitCode everything(const Invocation& invocation) {
  harness::Flags flags(
      "assay",
      "Measures how fast this GPU is and whether its answers are right. With no command it runs\n"
      "the benchmarks and the accuracy table, and writes assay-results.json.",
      "Commands (each has its own --help):\n"
      "  devices                     Each GPU, its peaks, and which timers, sensors and providers work\n"
      "  bench                       The hardware benchmarks\n"
      "  math                        The worst ULP error of math functions");
  CommonFlags common;
  common.paths.json = "assay-results.json";
  common.declare(flags);
  SuiteRequest suite;
  suite.declare_strict(flags);
  bool version = false;
  flags.add_switch("--version", "Print the version and exit", version);
  if (!flags.parse(invocation.arguments)) return ExitCode::passed;
  if (version) {
    report::print(std::string("assay ") + assay_version() + "\n");
    return ExitCode::passed;
  }

  Campaign campaign(invocation, common);
  const std::vector<DeviceInfo>& gpus = campaign.find_gpus();
  if (gpus.empty()) campaign.fall_back_to_host();
  Stages stages = suite.stages_on(gpus);
  add_sweeps(stages, accuracy::functions_named("all"), default_provider(gpus), {}, gpus, "");
  const ExitCode code = campaign.run(stages, suite.checkup());
  report::tell("The results are in " + common.paths.json.value_or(""));
  return code;
}

}  // namespace assay::cli

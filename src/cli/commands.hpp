// The subcommands of `assay`. Each reads all its arguments before it looks for a GPU.
#pragma once

#include <string>
#include <vector>

#include "result/exit_code.hpp"

namespace assay::cli {

struct Invocation {
  std::vector<std::string> command;    // as typed
  std::vector<std::string> arguments;  // those after the subcommand
};

ExitCode everything(const Invocation& invocation);
ExitCode devices(const Invocation& invocation);
ExitCode bench(const Invocation& invocation);
ExitCode math(const Invocation& invocation);
ExitCode write_report(const Invocation& invocation);

// The whole program, when it is called by that name.
ExitCode cubench(const Invocation& invocation);

}  // namespace assay::cli

// `assay math --matrix`, which has flags of its own.
#pragma once

#include "cli/commands.hpp"

namespace assay::cli {

bool asks_for_the_matrix_unit(const Invocation& invocation);
// Puts --matrix in the help and the completions of `assay math`.
void mention_the_matrix_unit(harness::Flags& flags, bool& given);

ExitCode matrix_unit(const Invocation& invocation);

}  // namespace assay::cli

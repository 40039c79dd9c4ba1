#include "cli/commands.hpp"

#include "cli/completion.hpp"

namespace assay::cli {

bool Invocation::parse(harness::Flags& flags) const {
  if (!is_completion) return flags.parse(arguments);
  complete_arguments(flags, arguments);
  return false;
}

}  // namespace assay::cli

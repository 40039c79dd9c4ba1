// The answers behind the shells' Tab key. They come from the flags that a command really declares.
#pragma once

#include <string>
#include <vector>

#include "harness/flags.hpp"

namespace assay::cli {

// The scripts in completions/ pass this, the words before the cursor, and the word at it, which may be empty.
// The answer is the line `files`, or the line `words` and then a whole word a line, with any help after a
// tab.
inline constexpr const char* complete_argument = "--complete";

void complete_command(const std::vector<std::string>& names, const std::string& typed);
// The last argument is the one to complete.
void complete_arguments(const harness::Flags& flags, const std::vector<std::string>& arguments);

}  // namespace assay::cli

// The whole text that the compiler gets.
#pragma once

#include <string>

#include "accuracy/user/compile.hpp"

namespace assay::accuracy::user {

// The compiler's messages place the user's text in these files, at the user's own lines and columns.
struct TextFiles {
  std::string source;
  std::string function;  // the expression or the entry
};

std::string wrapped(const Code& code, const Target& target, const TextFiles& files);

}  // namespace assay::accuracy::user

#pragma once

#include <cstdlib>
#include <string>

namespace assay::os {

// These change the environment, for a library that takes its settings from there.
inline void set_variable(const char* name, const std::string& value) { ::setenv(name, value.c_str(), 1); }
inline void unset_variable(const char* name) { ::unsetenv(name); }

}  // namespace assay::os

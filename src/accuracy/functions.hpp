#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace assay::accuracy {

struct Function {
  std::size_t row;   // in ASSAY_FUNCTION_TABLE
  std::string name;  // "expf", "sincosf.sin"
  double (*reference)(double);
  double opencl_bound;
  double cuda_bound;

  // "sincosf" for "sincosf.sin"
  std::string c_name() const { return name.substr(0, name.find('.')); }
};

const std::vector<Function>& all_functions();

// The rows that a typed name means: "expf", "exp", "EXP", "sincosf" for both parts, or "all". Throws a
// UsageError.
std::vector<const Function*> functions_named(const std::string& typed);

}  // namespace assay::accuracy

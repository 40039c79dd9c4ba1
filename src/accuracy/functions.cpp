#include "accuracy/functions.hpp"

#include <algorithm>

#include "accuracy/references.hpp"
#include "harness/words.hpp"
#include "result/exit_code.hpp"

namespace assay::accuracy {
namespace {

std::vector<Function> read_table() {
  std::vector<Function> rows;
#define ASSAY_ADD_ROW(name, reference, exact, opencl, cuda) \
  rows.push_back({rows.size(), #name, references::name##_row::at, opencl, cuda});
  ASSAY_FUNCTION_TABLE(ASSAY_ADD_ROW)
#undef ASSAY_ADD_ROW
  for (auto& row : rows) std::replace(row.name.begin(), row.name.end(), '_', '.');
  return rows;
}

bool answers_to(const Function& function, const std::string& word) {
  const std::string c_name = function.c_name();
  const std::string generic = c_name.substr(0, c_name.size() - 1);
  const std::string part = function.name.substr(c_name.size());
  return word == "all" || word == c_name || word == generic || word == c_name + part ||
         word == generic + part;
}

}  // namespace

const std::vector<Function>& all_functions() {
  static const std::vector<Function> rows = read_table();
  return rows;
}

std::vector<const Function*> functions_named(const std::string& typed) {
  const std::string word = harness::lower_case(harness::trimmed(typed));
  std::vector<const Function*> found;
  std::vector<std::string> names;
  for (const auto& function : all_functions()) {
    if (answers_to(function, word)) found.push_back(&function);
    names.push_back(function.name);
  }
  if (!found.empty()) return found;
  const std::string hint = harness::suggestion(word, names);
  throw UsageError("unknown function " + harness::quoted(typed) +
                   (hint.empty() ? "; assay math --list shows them" : hint));
}

}  // namespace assay::accuracy

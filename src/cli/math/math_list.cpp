#include "cli/math/math_list.hpp"

#include <algorithm>

#include "accuracy/catalog/types.hpp"
#include "accuracy/providers/llvm/build_file.hpp"
#include "accuracy/providers/llvm/builds.hpp"
#include "accuracy/providers/providers.hpp"
#include "accuracy/sweep/bounds.hpp"
#include "base/errors.hpp"
#include "base/os/terminal.hpp"
#include "base/streams.hpp"
#include "base/text.hpp"
#include "table/console.hpp"

namespace assay::cli {
namespace {

Cell bound_cell(const accuracy::Function& function, const std::string& source) {
  const auto bound = bound_of(rule_for(function.family, function.type, function.form, source), source);
  if (!bound) return {"none"};
  if (source == "opencl" && bound->metric == "max_distance") return {"CR"};
  return {bound->text.empty() ? formatted("{}", bound->ulps) : bound->text};
}

Table function_table(const std::vector<const accuracy::Function*>& functions) {
  Table table{"Functions, and their bounds in ULP",
              {{"function", Align::left}, {"type", Align::left}, {"opencl"}, {"cuda", Align::left}}};
  for (const auto* function : functions) {
    table.rows.push_back(
        {{function->name()},
         {to_string(function->type) +
          (function->result_type ? formatted(" to {}", to_string(*function->result_type)) : "")},
         bound_cell(*function, "opencl"),
         bound_cell(*function, "cuda")});
  }
  std::vector<std::string> references;
  for (const auto& family : accuracy::all_families()) {
    if (family.is_only_a_reference()) references.push_back(family.stem);
  }
  table.notes.push_back("--against also takes " + joined(references, ", ") + ", or a formula");
  return table;
}

Table provider_table() {
  Table table{"Providers", {{"provider", Align::left}, {"library", Align::left}, {"version", Align::left}}};
  for (const auto& provider : accuracy::all_providers())
    table.rows.push_back({{provider.name},
                          {provider.description},
                          {provider.is_in_this_build() ? provider.version() : "not in this build"}});
  return table;
}

Table build_table() {
  Table table{"Builds of llvm-libm",
              {{"provider", Align::left}, {"version", Align::left}, {"rows"}, {"for", Align::left}}};
  for (const auto& [label, path] : accuracy::llvm::find_builds()) {
    try {
      const accuracy::llvm::BuildFile file(path);
      const auto rows = std::count_if(file.entries().begin(), file.entries().end(),
                                      [](const auto& entry) { return !entry.second.code.empty(); });
      table.rows.push_back({{"llvm-libm:" + label},
                            {file.fact("version")},
                            {std::to_string(rows)},
                            {joined(file.architectures(), ", ")}});
      const std::string options = file.fact("options");
      table.notes.push_back(formatted("{}: {}{}{}", label, path, options.empty() ? "" : ", with ", options));
    } catch (const UsageError& problem) {
      table.rows.push_back({{"llvm-libm:" + label}, {"unusable", Tone::bad}, {}, {}});
      table.notes.push_back(label + ": " + problem.what());
    }
  }
  return table;
}

}  // namespace

void print_math_list(const std::vector<const accuracy::Function*>& functions) {
  std::vector<Table> tables = {function_table(functions), provider_table(), build_table()};
  if (tables.back().rows.empty()) tables.pop_back();
  print(console_text(tables, os::terminal_of(stdout)));
}

}  // namespace assay::cli


#include <algorithm>
#include <cctype>
#include <map>
#include <optional>
#include <tuple>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "table/tables.hpp"

namespace assay {
namespace {

bool is_in_identifier(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// "<(ns::Op)1, &ns::Sine::fast>" is "<1, &Sine::fast>". A namespace is known by its small first letter.
std::string without_casts_and_namespaces(const std::string& arguments) {
  std::string kept;
  int parentheses = 0;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const char letter = arguments[i];
    if (letter == '(' || parentheses > 0) {
      parentheses += (letter == '(' ? 1 : 0) - (letter == ')' ? 1 : 0);
    } else if (arguments.compare(i, 2, "::") == 0) {
      ++i;
      const auto scope = std::find_if_not(kept.rbegin(), kept.rend(), is_in_identifier).base();
      if (scope != kept.end() && std::isupper(static_cast<unsigned char>(*scope)) != 0) {
        kept += "::";
      } else {
        kept.erase(scope, kept.end());
      }
    } else {
      kept += letter;
    }
  }
  return kept;
}

std::string dimensions(const std::array<int, 3>& size) {
  if (size[2] != 1) return formatted("{}x{}x{}", size[0], size[1], size[2]);
  return size[1] != 1 ? formatted("{}x{}", size[0], size[1]) : std::to_string(size[0]);
}

// Narrows `common` to the params that this record has too.
void keep_common(std::optional<Params>& common, const Record& record) {
  Params kept;
  for (const Param& param : common.value_or(record.params)) {
    if (record.has_params({param})) kept.push_back(param);
  }
  common = kept;
}

// Returns the params that set a kernel's cases apart from the others of their benchmark.
std::string cases_of(const Params& of_kernel, const Params& of_benchmark) {
  Params own;
  for (const Param& param : of_kernel) {
    if (find(of_benchmark, param.name) == nullptr) own.push_back(param);
  }
  return own.empty() ? "" : " " + to_string(own);
}

}  // namespace

std::string short_kernel_name(const std::string& signature) {
  constexpr std::size_t longest_arguments = 24;
  constexpr std::size_t longest_name = 40;
  const std::string anonymous = "(anonymous namespace)";
  std::string name;
  std::string arguments;
  int depth = 0;
  for (std::size_t i = 0; i < signature.size(); ++i) {
    const char letter = signature[i];
    if (signature.compare(i, anonymous.size(), anonymous) == 0) {
      i += anonymous.size() - 1;
    } else if (letter == '<' || depth > 0) {
      depth += (letter == '<' ? 1 : 0) - (letter == '>' ? 1 : 0);
      arguments += letter;
    } else if (letter == '(') {
      break;
    } else if (letter == ' ' || letter == ':') {
      name.clear();
      arguments.clear();
    } else {
      name += letter;
    }
  }
  if (name.size() > longest_name) return name.substr(0, longest_name) + "...";
  arguments = without_casts_and_namespaces(arguments);
  return name + (arguments.size() > longest_arguments ? "<...>" : arguments);
}

Table kernel_table(const std::vector<Record>& records) {
  Table table;
  table.title = "Kernels";
  table.columns = {{"benchmark", Align::left},
                   {"kernel", Align::left},
                   {"grid", Align::right, 3},
                   {"block", Align::right, 1},
                   {"regs"},
                   {"shared"},
                   {"local", Align::right, 2},
                   {"occupancy"}};
  constexpr std::size_t grid_column = 2;
  std::map<std::tuple<std::string, std::string, std::array<int, 3>, int, int>, std::size_t> rows;
  std::map<std::string, std::optional<Params>> of_benchmarks;
  std::map<std::size_t, std::optional<Params>> of_rows;
  for (const auto& record : records) {
    if (record.sweep_point) continue;
    for (const auto& kernel : record.kernels) {
      const auto [known, is_new] = rows.try_emplace(
          {record.name, kernel.name, kernel.block, kernel.registers, kernel.shared_bytes}, table.rows.size());
      if (is_new) {
        table.rows.push_back(
            {{record.name},
             {short_kernel_name(kernel.name)},
             {dimensions(kernel.grid)},
             {dimensions(kernel.block)},
             {std::to_string(kernel.registers)},
             {binary_size(kernel.shared_bytes)},
             {binary_size(kernel.local_bytes), kernel.local_bytes > 0 ? Tone::caution : Tone::plain},
             {kernel.occupancy ? formatted("{:.0f}%", 100 * *kernel.occupancy) : ""}});
      }
      keep_common(of_benchmarks[record.name], record);
      keep_common(of_rows[known->second], record);
      std::string& grid = table.rows[known->second][grid_column].text;
      if (grid != dimensions(kernel.grid)) grid = "varies";
    }
  }
  for (const auto& [row, params] : of_rows) {
    std::string& name = table.rows[row].front().text;
    name += cases_of(params.value_or(Params()), of_benchmarks[name].value_or(Params()));
  }
  return table;
}

}  // namespace assay

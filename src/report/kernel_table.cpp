
#include <map>
#include <tuple>

#include "report/tables.hpp"
#include "result/numbers.hpp"
#include "result/text.hpp"

namespace assay::report {
namespace {

// "void ns::(anonymous namespace)::scale<float>(float*, int)" is "scale<float>". Long template arguments go
// too.
std::string short_name(const std::string& signature) {
  constexpr std::size_t longest_arguments = 24;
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
  return name + (arguments.size() > longest_arguments ? "<...>" : arguments);
}

std::string dimensions(const std::array<int, 3>& size) {
  if (size[2] != 1) return formatted("{}x{}x{}", size[0], size[1], size[2]);
  return size[1] != 1 ? formatted("{}x{}", size[0], size[1]) : std::to_string(size[0]);
}

}  // namespace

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
  for (const auto& record : records) {
    if (record.sweep_point) continue;
    for (const auto& kernel : record.kernels) {
      const auto [known, is_new] = rows.try_emplace(
          {record.name, kernel.name, kernel.block, kernel.registers, kernel.shared_bytes}, table.rows.size());
      if (is_new) {
        table.rows.push_back(
            {{record.name},
             {short_name(kernel.name)},
             {dimensions(kernel.grid)},
             {dimensions(kernel.block)},
             {std::to_string(kernel.registers)},
             {binary_size(kernel.shared_bytes)},
             {binary_size(kernel.local_bytes), kernel.local_bytes > 0 ? Tone::caution : Tone::plain},
             {kernel.occupancy ? formatted("{:.0f}%", 100 * *kernel.occupancy) : ""}});
      }
      std::string& grid = table.rows[known->second][grid_column].text;
      if (grid != dimensions(kernel.grid)) grid = "varies";
    }
  }
  return table;
}

}  // namespace assay::report

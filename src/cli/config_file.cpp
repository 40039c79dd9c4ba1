// The only user of toml++, which is slow to compile.
#include "cli/config_file.hpp"

#define TOML_HEADER_ONLY 1
#define TOML_ENABLE_FORMATTERS 0
// No key takes a nested value, so any limit will do that keeps the parser's recursion shallow.
#define TOML_MAX_NESTED_VALUES 8
#include <toml++/toml.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "result/exit_code.hpp"
#include "result/text.hpp"

namespace assay::cli {
namespace {

constexpr std::size_t most_bytes = std::size_t{1} << 20U;
constexpr long most_dots_in_a_line = 200;

// It may be a pipe, which has no size to ask for.
std::string contents_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(most_bytes + 1, '\0');
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!file.is_open() || file.bad()) throw UsageError("cannot read '" + path + "': " + std::strerror(errno));
  text.resize(file.gcount());
  if (text.size() > most_bytes) throw UsageError(path + " is larger than the limit, 1 MiB");
  return text;
}

// toml++ has no limit for a dotted key, and recurses once for each of its parts.
void require_shallow_keys(const std::string& path, const std::string& text) {
  std::istringstream lines(text);
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (std::count(line.begin(), line.end(), '.') > most_dots_in_a_line)
      throw UsageError(
          formatted("{}:{}: too deeply nested: over {} dots", path, number, most_dots_in_a_line));
  }
}

toml::table parse(const std::string& path) {
  const std::string text = contents_of(path);
  if (text.find('\0') != std::string::npos) throw UsageError(path + " is not UTF-8 text: save it as that");
  require_shallow_keys(path, text);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw UsageError(
        formatted("{}:{}: {}", path, error.source().begin.line, std::string(error.description())));
  }
}

// As it would be given to --set.
std::string text_of(const std::string& key, const toml::node& value) {
  if (const auto* integer = value.as_integer()) return std::to_string(integer->get());
  if (const auto* real = value.as_floating_point()) return formatted("{}", real->get());
  if (const auto* text = value.as_string()) return text->get();
  if (value.is_table()) throw UsageError("unknown table '" + key + "': every key belongs at the top level");
  throw UsageError(key + ": the value must be a number or a string");
}

}  // namespace

void read_config_file(const std::string& path, suite::BenchmarkConfig& config) {
  for (const auto& [key, value] : parse(path)) {
    try {
      const std::string name(key.str());
      config.set(name, text_of(name, value));
    } catch (const UsageError& error) {
      throw UsageError(formatted("{}:{}: {}", path, key.source().begin.line, error.what()));
    }
  }
}

}  // namespace assay::cli

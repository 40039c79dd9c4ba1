// Reads the TOML files that users write, which are all shallow.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace assay::analysis {

struct TomlEntry {
  std::string table;  // empty at the top level
  std::string key;    // empty for the table's own heading, which comes before its keys
  // Numbers, strings and dates as text. Unless it is a list, a value has exactly one.
  std::vector<std::string> values;
  bool is_list = false;
  bool is_text = false;  // every value is a string

  // Returns the value. Throws a UsageError if it is a list.
  const std::string& only() const;
};

// Calls `visit` for each key. Any UsageError, from there too, names the file and the line.
void read_toml_file(const std::string& path, const std::function<void(const TomlEntry&)>& visit);

}  // namespace assay::analysis

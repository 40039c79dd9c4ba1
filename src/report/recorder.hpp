#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "assay/record.hpp"
#include "result/context.hpp"
#include "result/document.hpp"
#include "result/exit_code.hpp"
#include "result/output_file.hpp"

namespace assay::report {

struct OutputPaths {
  std::optional<std::string> json;
  std::optional<std::string> csv;
  std::optional<std::string> markdown;
};

// Takes a run's records as they come, keeps its files up to date, and prints its tables at the end.
class Recorder {
 public:
  // Throws a Fatal at once if a path cannot be written. Older files stay until there is a record to save.
  explicit Recorder(const OutputPaths& paths);

  // Calls `work`, which calls `add`. However that ends, what has finished is printed and saved.
  ExitCode record(const Context& context, const std::function<void()>& work);
  void add(const Record& record);

 private:
  struct Output {
    OutputFile file;
    std::function<std::string(bool complete)> text;
  };

  void open(const std::optional<std::string>& path, std::function<std::string(bool complete)> text);
  void warn_of(const Record& record);
  void finish(bool complete);

  std::vector<Output> outputs_;
  bool prints_tables_ = true;
  Context context_;
  Document document_{Context{}};
  std::vector<Record> records_;
  std::set<std::string> warnings_told_;
};

}  // namespace assay::report

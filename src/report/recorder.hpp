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

// "run.json" has its page in "run.html".
std::string page_path(const std::string& json_path);

// For a program that presents its results in a way of its own.
struct Style {
  using Records = std::vector<Record>;

  // In place of the tables.
  std::function<std::string(const Records&)> console;
  // Makes the JSON file from the usual document. The file is then written only once, at the end.
  std::function<std::string(const Context&, const Records&, const std::string& document)> json;
  // Makes a page from the document at the end. It goes beside the JSON file, unless that is a pipe or a
  // device.
  std::function<std::string(const std::string& json_path, const std::string& document)> page;
};

// Takes a run's records as they come, keeps its files up to date, and prints its tables at the end.
class Recorder {
 public:
  // Throws a Fatal at once if a path cannot be written. Older files stay until there is a record to save.
  explicit Recorder(const OutputPaths& paths, Style style = {});

  // Calls `work`, which calls `add`. However that ends, what has finished is printed and saved.
  ExitCode record(const Context& context, const std::function<void()>& work);
  void add(const Record& record);
  // What the run comes to: the console's last lines, and the document's key "health".
  void conclude(const std::string& summary, const std::string& health_json);

  // Without their samples.
  const std::vector<Record>& records() const { return records_; }

 private:
  struct Output {
    OutputFile file;
    std::function<std::string(bool complete)> text;
    bool kept_current;
  };

  void open(const std::optional<std::string>& path, std::function<std::string(bool complete)> text,
            bool kept_current = true);
  void warn_of(const Record& record);
  void finish(bool complete);

  Style style_;
  std::vector<Output> outputs_;
  bool prints_tables_ = true;
  Context context_;
  Document document_{Context{}};
  std::vector<Record> records_;
  std::set<std::string> warnings_told_;
  std::string summary_;
};

}  // namespace assay::report

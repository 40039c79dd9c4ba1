#pragma once

#include <optional>
#include <set>
#include <string>

#include "primbench/row.hpp"
#include "record/run_file.hpp"

namespace primbench::detail {

// These return what a run prints. Rows come as they finish, since each takes a second or more.
std::string header_text(const RunContext& context);
std::string row_text(const Row& row);
std::string summary_text(const Totals& totals, bool rechecked);

// The text of Primbench's JSON file. Each row is turned into text once, however often the file is saved.
class JsonFile {
 public:
  explicit JsonFile(const RunContext& context);

  void add(const Row& row);
  std::string text(const Totals& totals) const;

 private:
  unsigned indent_;
  bool lists_batches_;
  std::string context_;
  std::string rows_;
};

// The files that a run is asked for. Throws at once if one cannot be written, and leaves older ones alone.
struct Files {
  explicit Files(const settings& request);

  std::optional<assay::RunFile> json;
  std::optional<assay::RunFile> csv;
  bool has_standard_output = false;
};

// Takes rows to the files and the console. Scripts take any file at the path for a finished run, so until
// `finish` the rows go to partial files. Those also get the cause if an exception or exit() ends the run.
class Outputs {
 public:
  Outputs(Files files, const RunContext& context);
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;
  ~Outputs();

  // Says which specialization any failure from now on belongs to.
  void begin(const Specialization& subject) { running_ = subject.name; }
  void add(const Row& row);
  // Throws Fatal, once the files are written, if a row is undecided.
  void finish();

 private:
  static void save_unfinished() noexcept;
  void update_files();
  void finish_files(assay::RunFile::Ending ending);
  void print(const std::string& text) const;

  Files files_;
  JsonFile json_;
  std::string csv_;
  Totals totals_;
  std::set<std::string> warnings_told_;
  std::string running_;
  const Request& request_;
};

}  // namespace primbench::detail

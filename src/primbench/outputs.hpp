#pragma once

#include <optional>
#include <set>
#include <string>

#include "primbench/json_file.hpp"
#include "report/run_file.hpp"

namespace primbench::detail {

// The files that a run is asked for. Throws at once if one cannot be written, and leaves older ones alone.
struct Files {
  explicit Files(const settings& request);

  std::optional<assay::report::RunFile> json;
  std::optional<assay::report::RunFile> csv;
  bool has_standard_output = false;
};

// Takes rows to the files and the console. The files get every finished row however the run ends: by
// `finish`, by an exception, or by a call to exit() from anywhere.
class Outputs {
 public:
  Outputs(Files files, const RunContext& context);
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;
  ~Outputs();

  void add(const Row& row);
  void finish();

 private:
  static void save_unfinished() noexcept;
  void update_files();
  void finish_files();
  void print(const std::string& text) const;

  Files files_;
  JsonFile json_;
  std::string csv_;
  Totals totals_;
  std::set<std::string> warnings_told_;
  bool prints_summary_;
};

}  // namespace primbench::detail

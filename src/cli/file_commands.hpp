// The commands that need no GPU and no benchmark of their own. The Python package has them too, both as
// commands and as functions.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/compare/comparison.hpp"
#include "base/os/terminal.hpp"
#include "cli/commands.hpp"
#include "report/report.hpp"

namespace assay::cli {

ExitCode ab(const Invocation& invocation);
ExitCode compare(const Invocation& invocation);
ExitCode merge(const Invocation& invocation);
ExitCode write_report(const Invocation& invocation);

using Commands = std::map<std::string, ExitCode (*)(const Invocation&)>;

inline Commands file_commands() {
  return {{"ab", ab}, {"compare", compare}, {"merge", merge}, {"report", write_report}};
}

// A result file on disk, or the text of one that exists only in memory.
struct Input {
  std::string name;  // the path, if there is no document
  std::string document;

  ResultFile read() const {
    if (document.empty()) return read_result_file(name);
    ResultFile file = result_file_from(document);
    file.path = name;
    return file;
  }
};

using Inputs = std::vector<Input>;

inline void require_not_an_input(const std::string& output, const Inputs& inputs) {
  for (const Input& input : inputs) {
    if (input.document.empty()) assay::require_not_an_input(output, {input.name});
  }
}

// As analysis::compare_files, with advice on what is undecided.
analysis::Comparison compare_runs(const ResultFile& old_file, const ResultFile& new_file,
                                  const analysis::Gate& gate);

// Returns the report of these files, with the reference runs that the folder has for their cards.
report::Report report_of(std::vector<ResultFile> files, const std::string& references);
// Writes a report in the format that the output's name chooses.
void save_report(const Inputs& inputs, const std::string& output, const std::string& references);

struct MergeRequest {
  Inputs inputs;
  std::string output;
  bool strict = false;
  std::vector<std::string> command;  // for the file's context
  // These paths may be absent.
  std::optional<std::string> policy;
  std::optional<std::string> drain_list;
  std::optional<std::string> prometheus;
};

struct MergeResult {
  std::string summary;
  ExitCode exit_code;
};

MergeResult save_merge(const MergeRequest& request, const os::Terminal& terminal);

}  // namespace assay::cli

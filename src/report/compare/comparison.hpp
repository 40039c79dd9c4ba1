#pragma once

#include <string>
#include <vector>

#include "report/compare/change.hpp"
#include "result/result_file.hpp"

namespace assay::report {

// It points into the two files.
struct Comparison {
  const ResultFile& old_file;
  const ResultFile& new_file;
  double threshold;  // a fraction
  std::vector<Change> changes;
  std::vector<std::string> notes;  // how the runs differ

  bool has_regression() const;
  // The new run stopped before it reached some of the old one's records, so it must not pass a gate.
  bool is_cut_short() const;
  bool fails() const { return has_regression() || is_cut_short(); }
};

// Throws a UsageError if the files have no result in common.
Comparison compare_files(const ResultFile& old_file, const ResultFile& new_file, double threshold);

}  // namespace assay::report

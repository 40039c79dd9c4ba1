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

  bool fails() const;
};

// Throws a UsageError if the files have no result in common.
Comparison compare_files(const ResultFile& old_file, const ResultFile& new_file, double threshold);

}  // namespace assay::report

#pragma once

#include <cstddef>
#include <string>

#include "assay/record.hpp"

namespace assay::runner {

// On standard error: a live line on a terminal, and elsewhere one plain line for each benchmark or provider.
class Progress {
 public:
  explicit Progress(std::size_t tasks) : tasks_(tasks) {}

  void start(const Record& subject);
  void advance(double fraction) const;

 private:
  std::size_t tasks_;
  std::size_t started_ = 0;
  std::string stage_;
  std::string line_;
};

}  // namespace assay::runner

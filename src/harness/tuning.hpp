#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "assay/record.hpp"

namespace assay::harness {

// Returns the params that a point's record has beyond those of its case.
Params point_of(const Record& record, const Params& case_params);
// Returns a point's record as that of its whole case.
Record summary_of(Record point, const Params& case_params);

// Ranks the tuning points of one case as they come.
class Tuning {
 public:
  // If every point is needed, a point that fails stands for the case, however fast the others are.
  Tuning(Params case_params, bool needs_every_point)
      : case_params_(std::move(case_params)), needs_every_point_(needs_every_point) {}

  void add(const Record& point);
  double best_microseconds() const;
  // Returns the time above which a point cannot be the best, whatever the clock has done since.
  double clearly_slow_microseconds() const;
  // Returns the few points that may be the best, fastest first.
  const std::vector<Record>& leaders() const { return leaders_; }
  // Returns the case's own record, once there is a point.
  std::optional<Record> summary() const;
  // Returns the case's own record with this point as the best.
  Record summary_with(const Record& best) const;

 private:
  Params case_params_;
  bool needs_every_point_;
  std::vector<Record> leaders_;
  std::optional<Record> first_failed_;
  std::optional<Record> first_skipped_;
  std::size_t points_ = 0;
  std::size_t failed_ = 0;
  std::size_t skipped_ = 0;
};

}  // namespace assay::harness

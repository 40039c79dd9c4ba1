#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace assay::runner {

// How much of a run is left. It has no clock of its own.
class Forecast {
 public:
  struct Expectation {
    double fixed_seconds = 0;
    double weight = 0;
    std::optional<double> earlier_seconds;  // beyond the fixed ones; it counts in place of the weight
  };
  struct Left {
    double stage_seconds = 0;
    double run_seconds = 0;
  };

  explicit Forecast(std::vector<Expectation> stages) : stages_(std::move(stages)) {}

  // The current stage has run for this long, and has done this share of its tasks.
  Left left(double seconds, double share_done) const;
  void finish_stage(double seconds);
  // Without learning from it: a stage that failed or was skipped is no guide to the others.
  void pass_stage() { ++current_; }

 private:
  double seconds_for(const Expectation& stage) const;

  std::vector<Expectation> stages_;
  std::size_t current_ = 0;
  // Their ratio turns weights into this card's seconds. Starting from 1 each damps the first stages.
  double seconds_seen_ = 1;
  double weight_seen_ = 1;
};

}  // namespace assay::runner

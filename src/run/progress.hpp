#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "run/forecast.hpp"
#include "run/stage.hpp"
#include "run/timings.hpp"

namespace assay::runner {

// The ranks of a launch share one terminal, so one of them prints lines and the others nothing.
enum class Shown : std::uint8_t { as_fits, in_lines, never };

// On standard error: a live bar on a terminal, and elsewhere one plain line a stage. When it ends, however
// that comes about, the bar is wiped and the stages' durations are saved.
class Progress {
 public:
  Progress(const std::vector<Stage>& stages, Shown shown);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void start_stage();
  // A task has done this share of its work.
  void advance(double share) { task_share_ = share; }
  void finish_task(const Record& record);
  void finish_stage();
  // To be called often. It draws a few times a second.
  void refresh();

 private:
  enum class Look : std::uint8_t { plain, text, sixel };

  static Look look_for_terminal();
  const Stage& stage() const { return stages_.at(started_ - 1); }
  std::string counted_title() const;
  Forecast::Left left() const;
  void draw();

  const std::vector<Stage>& stages_;
  Shown shown_;
  Look look_ = shown_ == Shown::as_fits ? look_for_terminal() : Look::plain;
  Timings timings_{Timings::usual_path()};
  Forecast forecast_;
  std::size_t started_ = 0;
  double run_began_at_;
  double drawn_at_ = 0;
  double run_share_ = 0;

  double stage_began_at_ = 0;
  std::size_t tasks_done_ = 0;
  double task_share_ = 0;
  bool any_ran_ = false;
  bool any_failed_ = false;
};

}  // namespace assay::runner

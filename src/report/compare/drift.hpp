// How far one measurement's time moves from one process to the next, which its own samples understate.
// docs/compare.md has the measurements behind each figure, and bench/drift.py repeats them.
#pragma once

#include <string>

#include "assay/device_info.hpp"
#include "assay/record.hpp"

namespace assay::report {

// Widths here are logarithms of a ratio of two times, so that 0.01 is about 1% either way.
struct Drift {
  double width = 0;
  const char* cause = "";  // the greatest
};

Drift drift_of(const Record& record, const DeviceInfo& device);

// How far the true change between two runs may lie from the measured one.
class Doubt {
 public:
  Doubt(const Record& before, const DeviceInfo& old_device, const Record& after,
        const DeviceInfo& new_device);

  // For something that may by itself have added this much to the change. It can be negative.
  void allow_for(double part, const char* cause);

  double below() const { return below_; }
  double above() const { return above_; }
  const char* cause() const { return greatest_.cause; }

 private:
  double below_ = 0;
  double above_ = 0;
  Drift greatest_;
};

}  // namespace assay::report

// The rules that find causes in one kernel.
#pragma once

#include <optional>
#include <vector>

#include "assay/device_info.hpp"
#include "measure/explain/readings.hpp"
#include "measure/explain/units.hpp"

namespace assay::measure {

// One kernel, as the rules see it. Times are in microseconds, and cover all its launches.
struct Subject {
  const KernelProfile& profile;
  const DeviceInfo& device;
  Load load;
  double fixed = 0;            // what its launches would take with next to no work
  bool knows_units = false;    // without that, `load` has only the work that was declared
  bool needs_doubles = false;  // the benchmark has said so

  double microseconds() const { return profile.microseconds; }
  double use_of(Unit unit) const { return ratio(load[unit], microseconds()); }
};

// Work that a kernel need not do, and its load without it.
struct Waste {
  Cause cause;
  Load mended;
};

std::vector<Waste> wastes_of(const Subject& kernel);

// Too few warps at a time. With this many times as many, the kernel is that much faster until a unit is full.
struct Shortage {
  Cause cause;
  double factor = 1;
};

std::optional<Shortage> shortage_of(const Subject& kernel);

// Returns a kernel's blocks, divided by those that the card holds at once.
std::optional<double> waves_of(const Kernel& kernel, const DeviceInfo& device);

}  // namespace assay::measure

// The model behind every estimate. The units of a GPU work side by side, so the busiest sets a kernel's time.
// To mend a cause is to take its waste off each unit, and to see which is the busiest then.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "assay/record.hpp"

namespace assay::measure {

enum class Unit : std::uint8_t {
  dram,
  l2,
  l1,
  texture,
  atomics,
  issue,
  integer,
  fp32,
  fp16,
  fp64,
  special,
  tensor,
  block_launch
};

struct UnitInfo {
  Unit unit;
  const char* key;      // in a record
  const char* name;     // for people
  const char* counter;  // of the percentage of its peak, or null
};

inline constexpr std::size_t unit_count = 13;
const std::array<UnitInfo, unit_count>& all_units();
const UnitInfo& info_of(Unit unit);

// The microseconds for which each unit would be busy at its peak rate.
class Load {
 public:
  double& operator[](Unit unit) { return busy_.at(static_cast<std::size_t>(unit)); }
  double operator[](Unit unit) const { return busy_.at(static_cast<std::size_t>(unit)); }
  Unit busiest() const;
  double most() const { return (*this)[busiest()]; }

  // Returns the share of this time for which each unit is busy, leaving out those that are idle.
  Params utilization(double microseconds) const;

 private:
  std::array<double, unit_count> busy_{};
};

// Returns the load that a kernel's counters show.
Load load_of(const Params& counters);
// Whether a kernel's atomics in L2 queue for a few addresses.
bool has_hot_addresses(const Params& counters);

// Good kernels keep their busiest unit at about this share of its peak.
inline constexpr double attainable = 0.85;

// Returns the name and share of each unit in a `utilization`, the busiest first.
std::vector<std::pair<std::string, double>> units_by_use(const Params& utilization);

}  // namespace assay::measure

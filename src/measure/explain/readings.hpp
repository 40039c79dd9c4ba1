// Counters by name. They may come from a file, so any may be absent or be no number.
#pragma once

#include <optional>
#include <string>

#include "assay/record.hpp"
#include "gpu/counters.hpp"

namespace assay::measure {

namespace counter = gpu::counter;

class Readings {
 public:
  explicit Readings(const Params& values) : values_(values) {}

  std::optional<double> find(const std::string& name) const;
  // Returns 0 for one that is absent.
  double operator[](const std::string& name) const { return find(name).value_or(0); }
  // Returns those of the named ones that are present.
  Params pick(std::initializer_list<const char*> names) const;

  double dram_read_bytes() const {
    return (*this)[counter::dram_read_bytes] + (*this)[counter::later_dram_read_bytes];
  }
  double dram_write_bytes() const {
    return (*this)[counter::dram_write_bytes] + (*this)[counter::later_dram_write_bytes];
  }

  double atomic_sectors() const {
    return (*this)[counter::reduction_sectors] + (*this)[counter::atomic_sectors];
  }

 private:
  const Params& values_;
};

// Returns the counters of two launches as one. Counts add up, and percentages are weighted by time.
Params combined(const Params& first, const Params& second);
// Returns the counters of this many times the launches.
Params scaled(Params counters, double factor);

inline double blocks_of(const Kernel& kernel) {
  return 1.0 * kernel.grid[0] * kernel.grid[1] * kernel.grid[2];
}
inline double threads_a_block(const Kernel& kernel) {
  return 1.0 * kernel.block[0] * kernel.block[1] * kernel.block[2];
}

// Returns 0 if there is no whole.
inline double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

}  // namespace assay::measure

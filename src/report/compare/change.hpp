// What became of one record between two runs. docs/compare.md explains each outcome.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "assay/device_info.hpp"
#include "assay/record.hpp"

namespace assay::report {

// In the order of the tables. The first three fail a comparison.
enum class Outcome : std::uint8_t {
  new_failure,
  larger_error,
  slower,
  still_failing,
  mended,
  smaller_error,
  faster,
  other_results,
  inconclusive,
  not_compared,
  only_old,
  only_new,
  unchanged,
};

// Fractions: 0.05 is 5% more time.
struct Interval {
  double estimate = 0;
  double low = 0;
  double high = 0;
  const char* cause = "";  // the chief one of its width
};

struct Change {
  const Record* old_record = nullptr;
  const Record* new_record = nullptr;
  Outcome outcome = Outcome::unchanged;
  std::string metric;  // the one that was compared, which both records have
  std::optional<Interval> interval;
  std::vector<std::string> remarks;

  const Record& subject() const { return new_record != nullptr ? *new_record : *old_record; }
  bool fails() const { return outcome <= Outcome::slower; }
};

// What bears on a pair of records but is not in them.
struct Circumstances {
  double threshold;              // a fraction
  const DeviceInfo& old_device;  // a blank one for the host
  const DeviceInfo& new_device;
  bool sizes_may_differ = false;
  // Of a sweep whose fastest point has moved: each run's record of the other's fastest point.
  const Record* old_at_new_best = nullptr;
  const Record* new_at_old_best = nullptr;
};

// One of the two may be null.
Change change_between(const Record* old_record, const Record* new_record, const Circumstances& circumstances);

// Equal for two accuracy records of one function and range if they had the same inputs.
std::string inputs_of(const Record& record);

// In one call, in the unit of its first rate. 0 if it has none.
double work_of(const Record& record);

}  // namespace assay::report

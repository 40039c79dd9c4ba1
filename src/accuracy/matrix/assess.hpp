// The record of one matrix instruction on one input type: its model, the proof, and the error of a long sum.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "accuracy/matrix/unit.hpp"
#include "assay/record.hpp"

namespace assay::matrix {

struct Settings {
  std::uint64_t samples = 1'000'000'000;  // the dot products of the proof
  std::uint64_t seed = 42;

  // These convert the settings to and from the form in which a worker is sent them.
  Params params() const;
  static Settings from(const Params& params);
};

using Progress = std::function<void(double fraction)>;

// Returns the record that `assess` will fill in.
Record subject_for(Element type, const std::string& instruction);

// The record is undecided if no model explains the unit, and wrong if the unit is erratic.
void assess(const Unit& unit, const Settings& settings, const Progress& progress, Record& record);

// Assesses the unit of the current device that the subject names, or skips it if there is none.
Record assess_card(Record subject, const Params& settings, const DeviceInfo& device,
                   const Progress& progress);

}  // namespace assay::matrix

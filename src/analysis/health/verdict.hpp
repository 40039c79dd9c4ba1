// Whether a card is healthy. docs/health.md explains each finding.
#pragma once

#include <string>
#include <vector>

#include "assay/device_info.hpp"
#include "assay/record.hpp"
#include "base/errors.hpp"
#include "gpu/health.hpp"
#include "record/health.hpp"

namespace assay::analysis {

struct Card {
  DeviceInfo device;
  gpu::Health before;  // the driver's readings before the run
  gpu::Health after;
  std::vector<Record> reference;  // a healthy card's run on this model, if there is one
};

// Rates mean nothing for the card's health when the benchmarks were given other sizes.
enum class Rates : bool { ignored, judged };

// Returns the verdict on the cards. `host` names the machine in findings that are its fault and not a card's.
HealthReport judge(const std::vector<Card>& cards, const std::vector<Record>& records, Rates rates,
                   const std::string& host);

// Returns the failures and throttling that the records show, which need no readings and no reference run.
std::vector<Finding> findings_in(const std::vector<Record>& records);

// Returns what `--strict` exits with.
ExitCode strict_exit_code(const HealthReport& health);

// Returns the share of its rate that the record's clock leaves it, where a setting or the power limit lowered
// that clock. It is 1 for the headline rates of the memory and of the links, which have clocks of their own.
double allowance_for_clock(const Record& record, const DeviceInfo& device, bool power_cap_counts = true);

// "A, B, C and 4 more"
std::string short_list(std::vector<std::string> names);

}  // namespace assay::analysis

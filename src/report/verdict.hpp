// Whether a card is healthy. docs/health.md explains each finding.
#pragma once

#include <string>
#include <vector>

#include "assay/device_info.hpp"
#include "assay/record.hpp"
#include "gpu/health.hpp"
#include "result/health.hpp"

namespace assay::report {

struct Card {
  DeviceInfo device;
  gpu::Health before;  // the run
  gpu::Health after;
  std::vector<Record> reference;  // a sound run on this model of card, if there is one
};

using Finding = assay::Finding;

struct Verdict {
  std::vector<Finding> findings;
  std::vector<std::string> notes;  // what the verdict does not cover
};

// Rates mean nothing for the card's health when the benchmarks were given other sizes.
enum class Rates : bool { ignored, judged };

Verdict judge(const std::vector<Card>& cards, const std::vector<Record>& records, Rates rates);

// The two readings as one. An idle card may narrow its link, and another process may come and go.
gpu::Health health_of(const Card& card);

}  // namespace assay::report

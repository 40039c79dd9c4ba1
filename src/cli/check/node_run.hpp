// The work of `assay check` on the cards of one node.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analysis/health/verdict.hpp"
#include "run/crew.hpp"

namespace assay::cli {

struct CheckPlan {
  std::optional<std::int64_t> burn_seconds;
  bool fabric = false;
  std::uint64_t seed = 0;
  Params injection;  // as the vote takes it, for the first card
};

// Returns a finding for each card that is slower than the others. Several cards must be all of the node's.
std::vector<Finding> slower_than_their_peers(const std::vector<DeviceInfo>& cards,
                                             const std::vector<Record>& records);

// Measures the cards, and gives them their readings from before and after.
void check_cards(const CheckPlan& plan, std::vector<analysis::Card>& cards, runner::Crew& crew,
                 const runner::Crew::RecordHandler& on_record);

}  // namespace assay::cli

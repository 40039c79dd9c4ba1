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

// Measures the cards, and gives them their readings from before and after.
void check_cards(const CheckPlan& plan, std::vector<analysis::Card>& cards, runner::Crew& crew,
                 const runner::Crew::RecordHandler& on_record);

}  // namespace assay::cli

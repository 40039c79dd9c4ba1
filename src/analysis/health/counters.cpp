#include "analysis/health/counters.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include "analysis/health/actions.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace assay::analysis {
namespace {

// A card has some hundreds of spare rows. One that has used this many is close to having none.
constexpr double most_remapped_rows = 160;

struct Xid {
  int number;
  Action action;
  const char* meaning;
};

// Any other, such as 13, 31 or 43, is most often the fault of a program.
constexpr Xid grave_xids[] = {{48, Action::reset, "a double-bit ECC error"},
                              {61, Action::reset, "a microcontroller's breakpoint"},
                              {62, Action::reset, "a microcontroller has halted"},
                              {63, Action::reset, "a row of memory is to be remapped"},
                              {64, Action::isolate, "a row of memory could not be remapped"},
                              {74, Action::isolate, "an NVLink error"},
                              {79, Action::isolate, "the card has fallen off the bus"},
                              {94, Action::reset, "a contained memory error"},
                              {95, Action::reset, "an uncontained memory error"},
                              {119, Action::reset, "the firmware does not answer"},
                              {120, Action::reset, "a firmware error"},
                              {140, Action::reset, "an unrecovered ECC error"},
                              {143, Action::isolate, "the card failed to start"},
                              {154, Action::reset, "the driver asks for a recovery"}};

std::string amount(double value) {
  return value >= 0 && value < 1e18 ? with_commas(static_cast<std::uint64_t>(value)) : formatted("{}", value);
}

}  // namespace

const std::vector<Limit>& all_limits() {
  static const std::vector<Limit> limits = {
      {"corrected_errors", "ecc_corrected", "corrected ECC errors since the driver was loaded", 1e4},
      {"lifetime_corrected_errors", "ecc_corrected", "corrected ECC errors in its life", 1e6},
      {"lifetime_ecc_errors", "ecc_lifetime", "uncorrected ECC errors in its life", 10},
      {"remapped_rows", "remapped_rows", "rows of memory have been remapped", 16},
      {"pcie_replays", "pcie_replays", "PCIe replays", 1000},
      {"nvlink_errors", "nvlink_errors", "NVLink errors", 1000},
      {"temperature_celsius", "hot", "C on the chip", 95, "max_temperature_celsius"},
      {"memory_temperature_celsius", "hot", "C in the memory", 105, "max_memory_temperature_celsius"}};
  return limits;
}

std::optional<double> number_in(const Params& readings, const std::string& name) {
  const Value* value = find(readings, name);
  if (value == nullptr || value->type() == Value::Type::text) return std::nullopt;
  return value->type() == Value::Type::boolean ? static_cast<double>(value->as<bool>()) : value->as<double>();
}

Params readings_of(const HealthReport& health, int device) {
  // A merge keeps them in the order of its devices.
  const auto is_own = [&](const Params& readings) { return number_in(readings, "device") == device; };
  const auto place = static_cast<std::size_t>(device);
  if (place < health.readings.size() && is_own(health.readings[place])) return health.readings[place];
  const auto own = std::find_if(health.readings.begin(), health.readings.end(), is_own);
  return own != health.readings.end() ? *own : Params();
}

// A merge keeps only the readings of a card's last run, but the findings of all.
bool has_other_process(const HealthReport& health, int device) {
  const auto says_so = [&](const Finding& one) {
    return one.kind == "other_process" && one.device == device;
  };
  return number_in(readings_of(health, device), "other_processes") > 0.0 ||
         std::any_of(health.findings.begin(), health.findings.end(), says_so);
}

void find_over_limits(int device, const Params& readings, const ChosenLimits& chosen,
                      std::vector<Finding>& findings) {
  for (const Limit& limit : all_limits()) {
    const auto own = limit.own_limit != nullptr ? number_in(readings, limit.own_limit) : std::nullopt;
    const bool is_chosen = chosen.count(limit.reading) > 0;
    const double most = is_chosen ? chosen.at(limit.reading) : own.value_or(limit.usual);
    const double value = number_in(readings, limit.reading).value_or(0);
    if (value <= most) continue;
    const bool is_grave =
        is_chosen || (limit.kind == std::string("remapped_rows") && value > most_remapped_rows);
    add_or_raise(
        finding_of_card(limit.kind, device,
                        formatted("{} {}, above the limit of {}", amount(value), limit.what, amount(most)),
                        is_grave ? std::optional(Action::isolate) : std::nullopt),
        findings);
  }
}

void find_xids(int device, const std::vector<std::optional<std::string>>& lists,
               std::vector<Finding>& findings) {
  std::set<int> numbers;
  for (const auto& list : lists) {
    std::istringstream items(list.value_or(""));
    for (int number = 0; items >> number; items.ignore()) numbers.insert(number);
  }
  Action action = Action::monitor;
  std::vector<std::string> events;
  for (const int number : numbers) {
    events.push_back(formatted("Xid {}", number));
    for (const Xid& xid : grave_xids) {
      if (xid.number != number) continue;
      events.back() += formatted(" ({})", xid.meaning);
      action = std::max(action, xid.action);
    }
  }
  if (!events.empty())
    findings.push_back(finding_of_card("xid", device, "the driver reported " + joined(events, ", "), action));
}

}  // namespace assay::analysis

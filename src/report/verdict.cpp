#include "report/verdict.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "report/headlines.hpp"
#include "result/text.hpp"

namespace assay::report {
namespace {

constexpr double least_share_of_peak = 0.7;
constexpr std::size_t most_names_listed = 3;

void add_once(std::vector<std::string>& items, const std::string& item) {
  if (std::find(items.begin(), items.end(), item) == items.end()) items.push_back(item);
}

// A sound card meets its power cap under a tensor load, and a clock that was set is no fault.
bool is_distress(const std::string& throttle_reason) {
  return throttle_reason != "power_cap" && throttle_reason != "clock_setting";
}

class Examination {
 public:
  Examination(std::optional<int> device, std::vector<const Record*> records, Verdict& verdict)
      : device_(device), records_(std::move(records)), verdict_(verdict) {}

  void find_failures() {
    std::vector<std::string> wrong;
    std::vector<std::string> failed;
    for (const Record* record : records_) {
      if (!record->failed()) continue;
      if (record->status == Status::wrong) {
        add_once(wrong, record->name);
      } else {
        add_once(failed, formatted("{} ({})", record->name, to_string(record->status)));
      }
    }
    if (!wrong.empty()) report("wrong", "wrong results from " + short_list(wrong));
    if (!failed.empty()) report("failed", "no result from " + short_list(failed));
  }

  void find_slow_rates(const std::vector<Headline>& headlines, const std::vector<Record>& reference_run) {
    for (const auto& headline : headlines) {
      if (!headline.is_rate) continue;
      const Metric& rate = *headline.metric;
      if (const Metric* reference = reference_for(headline, reference_run)) {
        const double share = rate.value.as<double>() / reference->value.as<double>();
        if (share >= headline.least_share) continue;
        report("slow", formatted("{} is {}, {:.1f}% of the reference run's {}", headline.label, rate.text(),
                                 100 * share, reference->text()));
      } else if (headline.is_near_its_peak && rate.of_peak && *rate.of_peak < least_share_of_peak) {
        report("slow",
               formatted("{} is {}, {:.1f}% of its peak", headline.label, rate.text(), 100 * *rate.of_peak));
      }
    }
  }

  // The thermal test's own account comes first, since it watched for longest.
  void find_throttling() {
    const std::string prefix = "throttled: ";
    std::vector<std::string> reasons;
    std::vector<std::string> benchmarks;
    for (const Record* record : records_) {
      for (const auto& warning : record->warnings) {
        if (warning.rfind(prefix, 0) != 0) continue;
        report("throttled", record->name + ": " + warning.substr(prefix.size()));
        return;
      }
      for (const auto& reason : record->throttle_reasons) {
        if (!is_distress(reason)) continue;
        add_once(reasons, reason);
        add_once(benchmarks, record->name);
      }
    }
    if (!reasons.empty()) report("throttled", joined(reasons, ", ") + " during " + short_list(benchmarks));
  }

  void find_faults(const gpu::Health& health) {
    if (const auto errors = health.ecc_errors.value_or(0); errors > 0)
      report("ecc", formatted("uncorrected ECC errors since the driver was loaded: {}", errors));
    if (health.remap_failed.value_or(false)) {
      report("row_remap", "a faulty row of memory could not be remapped");
    } else if (health.remap_pending.value_or(false)) {
      report("row_remap", "a faulty row of memory stays in use until the card is reset");
    }
  }

  void find_limits(const gpu::Health& health) {
    if (health.pcie_width && health.pcie_max_width && *health.pcie_width < *health.pcie_max_width)
      report("pcie_width",
             formatted("the PCIe link is x{}, and can be x{}", *health.pcie_width, *health.pcie_max_width));
    if (health.power_limit_watts && health.default_power_limit_watts &&
        *health.power_limit_watts < *health.default_power_limit_watts) {
      report("power_limit", formatted("the power limit is {:.0f} W, below the default of {:.0f} W",
                                      *health.power_limit_watts, *health.default_power_limit_watts));
    }
    if (health.mig.value_or(false)) report("mig", "this is a MIG slice, not a whole card");
    if (const int others = health.other_processes.value_or(0); others > 0)
      report("other_process", others == 1 ? "another process is on the card"
                                          : formatted("{} other processes are on the card", others));
  }

  void note_what_is_unread(const gpu::Health& health) {
    std::vector<std::string> unread;
    for (const auto& [name, is_read] :
         {std::pair("ECC errors", health.ecc_errors.has_value()),
          {"row remaps", health.remap_pending.has_value()},
          {"PCIe width", health.pcie_width && health.pcie_max_width},
          {"power limit", health.power_limit_watts && health.default_power_limit_watts},
          {"MIG", health.mig.has_value()},
          {"other processes", health.other_processes.has_value()}}) {
      if (!is_read) unread.emplace_back(name);
    }
    if (unread.empty()) return;
    add_once(verdict_.notes,
             "Not read: " + joined(unread, ", ") + (health.problem ? " (" + *health.problem + ")." : "."));
  }

 private:
  void report(const char* kind, const std::string& message) {
    verdict_.findings.push_back({kind, device_, message});
  }

  std::optional<int> device_;
  std::vector<const Record*> records_;  // the device's own
  Verdict& verdict_;
};

}  // namespace

std::string short_list(std::vector<std::string> names) {
  const std::size_t left_out = names.size() - std::min(names.size(), most_names_listed);
  names.resize(names.size() - left_out);
  return joined(names, ", ") + (left_out > 0 ? formatted(" and {} more", left_out) : "");
}

std::vector<Finding> findings_in(const std::vector<Record>& records) {
  std::map<std::optional<int>, std::vector<const Record*>> by_device;
  for (const auto& record : records) by_device[record.device].push_back(&record);
  Verdict verdict;
  for (auto& [device, own] : by_device) {
    Examination examination(device, std::move(own), verdict);
    examination.find_failures();
    examination.find_throttling();
  }
  return verdict.findings;
}

gpu::Health health_of(const Card& card) {
  if (card.after.problem) return card.before;
  gpu::Health health = card.after;
  health.pcie_width = std::max(health.pcie_width, card.before.pcie_width);
  health.other_processes = std::max(health.other_processes, card.before.other_processes);
  return health;
}

Verdict judge(const std::vector<Card>& cards, const std::vector<Record>& records, Rates rates) {
  Verdict verdict;
  for (const auto& card : cards) {
    const gpu::Health health = health_of(card);
    std::vector<const Record*> own;
    for (const auto& record : records) {
      if (record.device == card.device.index) own.push_back(&record);
    }
    Examination examination(card.device.index, std::move(own), verdict);
    examination.find_failures();
    if (rates == Rates::judged)
      examination.find_slow_rates(headlines_of(records, card.device.index), card.reference);
    examination.find_throttling();
    examination.find_faults(health);
    examination.find_limits(health);
    examination.note_what_is_unread(health);
    if (!card.reference.empty())
      add_once(verdict.notes, "Rates are held to the reference run of the " + card.device.name + ".");
    if (card.after.problem && !card.before.problem) {
      verdict.findings.push_back(
          {"failed", card.device.index, "no answer after the run: " + card.after.problem.value_or("")});
    }
  }
  if (rates == Rates::ignored)
    verdict.notes.emplace_back("Rates are not judged, since the sizes are not the defaults.");
  return verdict;
}

}  // namespace assay::report

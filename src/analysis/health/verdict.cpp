#include "analysis/health/verdict.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "analysis/health/actions.hpp"
#include "analysis/health/counters.hpp"
#include "analysis/health/fabric.hpp"
#include "analysis/health/headlines.hpp"
#include "base/text.hpp"
#include "gpu/links.hpp"
#include "gpu/peaks.hpp"
#include "gpu/sensors.hpp"

namespace assay::analysis {
namespace {

constexpr std::size_t most_names_listed = 3;
// A lowered clock excuses at most this much of a rate, so that a card stuck near its idle clock is still
// slow.
constexpr double least_share_of_clock = 0.5;
constexpr double least_share_under_load = 0.85;

void add_once(std::vector<std::string>& items, const std::string& item) {
  if (std::find(items.begin(), items.end(), item) == items.end()) items.push_back(item);
}

// Combines the readings from before and after the run. An idle card may narrow its link, and another process
// may come and go.
gpu::Health health_of(const Card& card) {
  if (card.after.problem) return card.before;
  gpu::Health health = card.after;
  health.pcie_width = std::max(health.pcie_width, card.before.pcie_width);
  health.other_processes = std::max(health.other_processes, card.before.other_processes);
  health.pcie_generation = std::max(health.pcie_generation, card.before.pcie_generation);
  health.temperature_celsius = std::max(health.temperature_celsius, card.before.temperature_celsius);
  health.memory_temperature_celsius =
      std::max(health.memory_temperature_celsius, card.before.memory_temperature_celsius);
  return health;
}

void take_readings_of_loads(const std::vector<const Record*>& records, gpu::Health& health) {
  for (const Record* record : records) {
    if (const Metric* xids = record->metric("xids"); xids != nullptr && health.xids.value_or("").empty())
      health.xids = xids->text();
    health.temperature_celsius = std::max(health.temperature_celsius, record->value("hottest"));
    health.memory_temperature_celsius =
        std::max(health.memory_temperature_celsius, record->value("hottest_memory"));
  }
}

// Returns the share of its peak that a rate must reach with no reference run, or 0 if it is not judged then.
double least_share_of_peak(const HeadlineFigure& headline, const DeviceInfo& device) {
  if (headline.is_near_its_peak) return gpu::least_share_of_peak(device);
  if (!headline.metric->of_peak) return 0;
  if (headline.subsystem == Subsystem::link) return 0.25;
  // A loop of one instruction, unlike a library's product, suits every card.
  return headline.subsystem == Subsystem::tensor_cores && headline.record->metric("instruction") != nullptr
             ? 0.35
             : 0;
}

bool is_narrow(const gpu::Health& health) {
  return health.pcie_width && health.pcie_max_width && *health.pcie_width < *health.pcie_max_width;
}

// A latency is spent partly on the chip, and so follows its clock.
bool has_a_clock_of_its_own(const Headline& headline, const Record& record) {
  const Metric* figure = record.metric(headline.metric_name);
  return (headline.subsystem == Subsystem::memory || headline.subsystem == Subsystem::link) &&
         figure != nullptr && figure->role == Metric::Role::rate;
}

double share_of_lanes(const gpu::Health& health) {
  return is_narrow(health) ? 1.0 * health.pcie_width.value_or(0) / health.pcie_max_width.value_or(1) : 1;
}

bool has_lowered_power_limit(const gpu::Health& health) {
  return health.power_limit_watts && health.power_limit_watts < health.default_power_limit_watts;
}

// The warnings that say what a test could not judge, each with the kind of that gap.
constexpr std::pair<const char*, const char*> gaps_by_warning[] = {
    {"below_power_limit", "full_power"},
    {"multiprocessors_missed", "multiprocessors"},
    {"no_matrix_model", "matrix_model"},
    {"no_matrix_unit", "matrix_unit"},
    {"one_card", "fabric"}};

class VerdictBuilder {
 public:
  VerdictBuilder(std::optional<int> device, std::vector<const Record*> records, HealthReport& health)
      : device_(device), records_(std::move(records)), health_(health) {}

  void find_failures() {
    std::vector<std::string> wrong;
    std::vector<std::string> failed;
    for (const Record* record : records_) {
      if (const std::string* slow = record->warning("slow_multiprocessor"))
        report("slow_multiprocessor", *slow);
      if (const std::string* slow = record->warning("slow_burn")) report("slow", *slow);
      if (!record->failed()) continue;
      if (const std::string* place = record->warning("faulty_part")) {
        report("wrong", *place);
      } else if (record->status == Status::wrong) {
        add_once(wrong, record->name);
      } else {
        add_once(failed, formatted("{} ({})", record->name, to_string(record->status)));
      }
    }
    // A math library that breaks its bound does so on every card. A faulty card shows in a merge's digests.
    const bool is_the_cards = std::any_of(records_.begin(), records_.end(), [](const Record* record) {
      return record->status == Status::wrong && record->kind == Kind::speed;
    });
    if (!wrong.empty())
      report("wrong", "wrong results from " + short_list(wrong),
             is_the_cards ? Action::isolate : Action::monitor);
    if (!failed.empty()) report("failed", "no result from " + short_list(failed));
  }

  // An endurance test's warning is preferred to other records' throttle reasons, since it watched for
  // longest.
  void find_throttling() {
    // The driver's own slowdown is gentle, and whether it costs too much shows in the rates.
    const bool is_severe = std::any_of(records_.begin(), records_.end(), [](const Record* record) {
      return std::any_of(
          record->throttle_reasons.begin(), record->throttle_reasons.end(),
          [](const std::string& reason) { return gpu::is_distress(reason) && reason != "thermal"; });
    });
    const Action action = is_severe ? Action::isolate : Action::monitor;
    std::vector<std::string> reasons;
    std::vector<std::string> benchmarks;
    for (const Record* record : records_) {
      if (const std::string* warning = record->warning("throttled")) {
        report("throttled", record->name + " was " + *warning, action);
        return;
      }
      for (const auto& reason : record->throttle_reasons) {
        if (!gpu::is_distress(reason)) continue;
        add_once(reasons, reason);
        add_once(benchmarks, record->name);
      }
    }
    if (!reasons.empty())
      report("throttled", joined(reasons, ", ") + " during " + short_list(benchmarks), action);
  }

  void require_results() {
    std::vector<std::string> undecided;
    bool anything_ran = false;
    for (const Record* record : records_) {
      anything_ran = anything_ran || record->status != Status::skipped;
      if (record->undecided)
        add_once(undecided, record->name + (record->message.empty() ? "" : " (" + record->message + ")"));
      for (const auto& [code, kind] : gaps_by_warning) {
        if (const std::string* why = record->warning(code)) leave_out(kind, *why);
      }
      if (const std::string* why = record->warning("disturbed_burn")) leave_undecided("tensor_speed", *why);
    }
    if (!anything_ran) leave_undecided("results", "Nothing ran on the card.");
    if (!undecided.empty()) leave_undecided("results", "Undecided: " + short_list(undecided) + ".");
  }

  void find_slow_rates(const Card& card, const std::vector<HeadlineFigure>& headlines,
                       const std::string& host) {
    for (const HeadlineFigure& headline : headlines) {
      if (!headline.is_rate()) continue;
      const auto shortfall = shortfall_of(headline, card);
      if (!shortfall) continue;
      if (headline.subsystem != Subsystem::link) {
        report("slow", *shortfall);
      } else {
        copies_slowly_ = true;
        health_.findings.push_back(finding_of_host(
            "slow_host", host, formatted("{}, with device {}: {}", host, card.device.index, *shortfall)));
      }
    }
    // A card may pass the short tests and still lose its clock to the power limit under a lasting load.
    for (const Record* record : records_) {
      const Metric* rate = record->metric("flops");
      if (rate == nullptr || !rate->of_peak || record->warning("clock_limited") == nullptr) continue;
      const HeadlineFigure lasting{
          {0, "FP32 under load", rate->name, Subsystem::cores, true, least_share_under_load}, record, rate};
      if (const auto shortfall = shortfall_of(lasting, card)) report("throttled", *shortfall);
    }
    for (const Record* record : records_) {
      if (record->warning("slower_instruction") != nullptr)
        leave_out("tensor_speed", "This build lacks the card's fastest matrix instruction.");
    }
    note(card.reference.empty()
             ? "With no reference run of this model, only the main rates are judged, against their peaks."
             : "Rates are held to the reference run of the " + card.device.name + ".");
  }

  // A main rate may have been left out on purpose. The card is undecided if its benchmark was skipped
  // instead, or if neither a rate nor the driver's readings are left to go by.
  void name_unjudged_rates(const gpu::Health& health) {
    const bool is_blind = judged_.empty() && health.problem;
    for (const Subsystem subsystem : {Subsystem::memory, Subsystem::cores}) {
      const auto is_skipped = [&](const Record* record) {
        const std::optional<Headline>& headline = record->headline;
        return record->status == Status::skipped && headline && headline->is_near_its_peak &&
               headline->subsystem == subsystem;
      };
      if (judged_.count(subsystem) == 0)
        add_gap(speed_kind(subsystem), is_blind || std::any_of(records_.begin(), records_.end(), is_skipped));
    }
  }

  void find_faults(const gpu::Health& health) {
    if (const auto errors = health.ecc_errors.value_or(0); errors > 0)
      report("ecc", formatted("uncorrected ECC errors since the driver was loaded: {}", errors));
    if (health.remap_failed.value_or(false)) {
      report("row_remap", "a faulty row of memory could not be remapped", Action::isolate);
    } else if (health.remap_pending.value_or(false)) {
      report("row_remap", "a faulty row of memory stays in use until the card is reset");
    }
    if (health.ecc_by_default.value_or(false) && !health.ecc_enabled.value_or(true))
      report("ecc_off", "ECC is turned off, so nothing reports errors in memory");
    if (const std::string recovery = health.recovery.value_or("none"); recovery != "none")
      report("recovery", "the driver asks for a " + recovery);
  }

  void find_narrow_link(const gpu::Health& health, const DeviceInfo& device) {
    if (!is_narrow(health)) return;
    const std::string fact = formatted("the PCIe link is x{}, and can be x{}", health.pcie_width.value_or(0),
                                       health.pcie_max_width.value_or(0));
    // Many slots have eight lanes. Clouds put the T4 and the A10G in them, and a guest cannot see its slot.
    const bool may_be_the_slot = health.pcie_width == 8 && !gpu::is_sxm_module(device);
    if (may_be_the_slot && health.virtual_machine.value_or(false)) {
      leave_out("pcie_width", "In this virtual machine " + fact + ", but its slot may have no more.");
    } else {
      report("pcie_width", fact, may_be_the_slot ? Action::monitor : Action::isolate);
    }
  }

  // An idle card slows its link to save power, so this is a fault only if copies are slow too.
  void find_slow_link(const gpu::Health& health) {
    if (!health.pcie_generation || health.pcie_generation >= health.pcie_max_generation) return;
    report("pcie_generation",
           formatted("the PCIe link is at generation {}, and can be at {}",
                     health.pcie_generation.value_or(0), health.pcie_max_generation.value_or(0)),
           copies_slowly_ ? Action::isolate : Action::monitor);
  }

  void find_dead_nvlinks(const gpu::Health& health, const DeviceInfo& device) {
    const int wired = gpu::wired_nvlinks(device, health.nvlinks.value_or(0));
    const int up = health.nvlinks_up.value_or(wired);
    if (health.mig.value_or(false)) return;  // MIG turns the links off
    if (health.nvlinks == 0 && gpu::is_sxm_module(device))
      leave_out("nvlink", "The driver shows none of this model's NVLinks, as in some virtual machines.");
    if (up >= wired) return;
    const bool is_alone = health.virtual_machine.value_or(false) && health.cards_in_machine == 1;
    if (up > 0 || (gpu::is_sxm_module(device) && !is_alone)) {
      report("nvlink", formatted("{} of its {} NVLinks are up", up, wired));
    } else {
      leave_out("nvlink", "No NVLink is up, as is normal without a bridge or alone in a virtual machine.");
    }
  }

  void find_limits(const gpu::Health& health) {
    if (has_lowered_power_limit(health)) {
      report("power_limit",
             formatted("the power limit is {:.0f} W, below the default of {:.0f} W",
                       health.power_limit_watts.value_or(0), health.default_power_limit_watts.value_or(0)));
    }
    if (health.mig.value_or(false)) report("mig", "this is a MIG slice, not a whole card");
    if (const int others = health.other_processes.value_or(0); others > 0)
      report("other_process", others == 1 ? "another process is on the card"
                                          : formatted("{} other processes are on the card", others));
  }

  void name_what_is_unread(const gpu::Health& health) {
    std::vector<std::string> unread;
    const auto require = [&](const char* kind, const char* name, bool is_read) {
      if (is_read) return;
      unread.emplace_back(name);
      add_gap(kind, false);
    };
    require("ecc", "ECC errors", health.ecc_errors.has_value());
    require("row_remap", "row remaps", health.remap_pending.has_value());
    require("pcie_width", "PCIe width", health.pcie_width && health.pcie_max_width);
    require("nvlink", "NVLinks", health.nvlinks.has_value());
    require("power_limit", "power limit", health.power_limit_watts && health.default_power_limit_watts);
    require("throttled", "throttling", !health.problem);
    require("xid", "Xid events", health.xids.has_value());
    require("hot", "temperature", health.temperature_celsius.has_value());
    require("mig", "MIG", health.mig.has_value());
    require("other_process", "other processes", health.other_processes.has_value());
    if (!unread.empty())
      note("Not read: " + joined(unread, ", ") + (health.problem ? " (" + *health.problem + ")." : "."));
  }

 private:
  // Returns how the rate falls short of the reference run's or of its peak, if it is known to.
  std::optional<std::string> shortfall_of(const HeadlineFigure& headline, const Card& card) {
    const Metric& rate = *headline.metric;
    const Metric* reference = reference_for(headline, card.reference);
    if (reference == nullptr && !card.reference.empty() && headline.record->metric("operands") != nullptr)
      leave_out("tensor_speed", "The reference run lacks " + headline.label + " on these operands.");
    const double least =
        reference != nullptr ? headline.least_share : least_share_of_peak(headline, card.device);
    if (least == 0) return std::nullopt;
    const char* kind = speed_kind(headline.subsystem);
    if (reference == nullptr && !rate.of_peak) {
      leave_undecided(kind,
                      "Assay knows neither the peaks of the " + card.device.name + " nor a reference run.");
      return std::nullopt;
    }
    if (headline.is_near_its_peak) judged_.insert(headline.subsystem);
    const double share = reference != nullptr ? rate.value.as<double>() / reference->value.as<double>()
                                              : rate.of_peak.value_or(0);
    const gpu::Health health = health_of(card);
    // Lost lanes are a finding of their own, so copies are held to the lanes that are left.
    if (share >= least * (headline.subsystem == Subsystem::link ? share_of_lanes(health) : 1))
      return std::nullopt;

    std::string fact =
        formatted("{} is {}, {:.1f}% of {}", headline.label, rate.text(), 100 * share,
                  reference != nullptr ? "the reference run's " + reference->text() : "its peak");
    // A reference run has met the default power limit too, so only a lower one excuses anything against it.
    const bool cap_counts = reference == nullptr || has_lowered_power_limit(health);
    if (share >= least * allowance_for_clock(*headline.record, card.device, cap_counts)) {
      leave_out("full_clock",
                "A power limit or a setting lowered the clock, and rates are judged at that clock.");
    } else if (headline.record->disturbed) {
      leave_undecided(kind, fact + ", but other work on the card disturbed it.");
    } else {
      return fact;
    }
    return std::nullopt;
  }

  static const char* speed_kind(Subsystem subsystem) {
    if (subsystem == Subsystem::cores) return "compute_speed";
    if (subsystem == Subsystem::tensor_cores) return "tensor_speed";
    return subsystem == Subsystem::link ? "pcie_speed" : "memory_speed";
  }

  void report(const char* kind, const std::string& message, std::optional<Action> action = std::nullopt) {
    health_.findings.push_back(finding_of_card(kind, device_, message, action));
  }
  void note(const std::string& text) { add_once(health_.notes, text); }

  void add_gap(const char* kind, bool undecided) {
    for (Gap& gap : health_.gaps) {
      if (gap.kind != kind || gap.device != device_) continue;
      gap.undecided = gap.undecided || undecided;
      return;
    }
    health_.gaps.push_back({kind, device_, undecided});
  }

  void leave_out(const char* kind, const std::string& why) {
    add_gap(kind, false);
    note(why);
  }

  void leave_undecided(const char* kind, const std::string& why) {
    add_gap(kind, true);
    note(why);
  }

  std::optional<int> device_;
  std::vector<const Record*> records_;  // the device's own
  HealthReport& health_;
  bool copies_slowly_ = false;
  std::set<Subsystem> judged_;  // those whose main rate has been compared with a peak or a reference run
};

}  // namespace

double allowance_for_clock(const Record& record, const DeviceInfo& device, bool power_cap_counts) {
  if (record.headline && has_a_clock_of_its_own(*record.headline, record)) return 1;
  const auto& reasons = record.throttle_reasons;
  const auto has = [&](const char* reason) { return std::count(reasons.begin(), reasons.end(), reason) > 0; };
  const auto clock = record.value("clock");
  const bool is_by_design = has("clock_setting") || (has("power_cap") && power_cap_counts);
  if (!is_by_design || !clock || device.clock_mhz <= 0) return 1;
  return std::clamp(*clock / device.clock_mhz, least_share_of_clock, 1.0);
}

std::string short_list(std::vector<std::string> names) {
  const std::size_t left_out = names.size() - std::min(names.size(), most_names_listed);
  names.resize(names.size() - left_out);
  return joined(names, ", ") + (left_out > 0 ? formatted(" and {} more", left_out) : "");
}

std::vector<Finding> findings_in(const std::vector<Record>& records) {
  std::map<std::optional<int>, std::vector<const Record*>> by_device;
  for (const auto& record : records) by_device[record.device].push_back(&record);
  HealthReport health;
  for (auto& [device, own] : by_device) {
    VerdictBuilder builder(device, std::move(own), health);
    builder.find_failures();
    builder.find_throttling();
  }
  return health.findings;
}

HealthReport judge(const std::vector<Card>& cards, const std::vector<Record>& records, Rates rates,
                   const std::string& host) {
  HealthReport health;
  for (const auto& card : cards) {
    gpu::Health readings = health_of(card);
    std::vector<const Record*> own;
    for (const auto& record : records) {
      if (record.device == card.device.index) own.push_back(&record);
    }
    take_readings_of_loads(own, readings);
    VerdictBuilder builder(card.device.index, std::move(own), health);
    builder.find_failures();
    builder.require_results();
    if (rates == Rates::judged) builder.find_slow_rates(card, headlines_of(records, card.device.index), host);
    // Another process can take a share of the card without a trace in any record.
    for (Finding& finding : health.findings) {
      if (finding.device == card.device.index && finding.kind != "wrong" && finding.kind != "failed" &&
          readings.other_processes > 0)
        finding.action = to_string(Action::monitor);
    }
    builder.name_unjudged_rates(readings);
    builder.find_throttling();
    builder.find_faults(readings);
    builder.find_narrow_link(readings, card.device);
    builder.find_slow_link(readings);
    builder.find_dead_nvlinks(readings, card.device);
    builder.find_limits(readings);
    builder.name_what_is_unread(readings);
    if (card.after.problem && !card.before.problem) {
      health.findings.push_back(finding_of_card(
          "failed", card.device.index, "no answer after the run: " + card.after.problem.value_or("")));
    }
    Params& params = health.readings.emplace_back(gpu::params_of(readings));
    params.insert(params.begin(), {"device", card.device.index});
    find_xids(card.device.index, {card.before.xids, card.after.xids, readings.xids}, health.findings);
    find_over_limits(card.device.index, params, {}, health.findings);
  }
  judge_fabric(records, host, health.findings);
  if (rates == Rates::ignored)
    health.notes.emplace_back("Rates are not judged, since the sizes are not the defaults.");
  return health;
}

ExitCode strict_exit_code(const HealthReport& health) {
  if (health.verdict() == HealthVerdict::findings) return ExitCode::failed;
  return health.verdict() == HealthVerdict::undecided ? ExitCode::undecided : ExitCode::passed;
}

}  // namespace assay::analysis

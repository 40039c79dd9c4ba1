#include "cli/campaign.hpp"

#include "harness/option_words.hpp"
#include "report/streams.hpp"
#include "report/summary.hpp"
#include "run/schedule.hpp"

namespace assay::cli {

void CommonFlags::declare(harness::Flags& flags) {
  flags.add("--device", "N|all", "The GPU to use (default 0)", [this](const std::string& text) {
    all_devices = harness::lower_case(harness::trimmed(text)) == "all";
    if (!all_devices) device = harness::parse_device(text);
  });
  flags.add("--json-file", "PATH", "Write the results as JSON",
            [this](const std::string& text) { paths.json = text; });
}

Campaign::Campaign(const Invocation& invocation, const CommonFlags& flags, const report::Style& style)
    : command_(invocation.command), flags_(flags), recorder_(flags.paths, style) {}

const std::vector<DeviceInfo>& Campaign::find_gpus() {
  const gpu::Survey survey = supervisor_.survey();
  driver_installed_ = survey.driver_installed;
  no_gpu_reason_ = survey.problem;
  const int index = flags_.device.value_or(0);
  if (flags_.names_a_device()) gpu::require_device(survey, index);

  // Among several cards, a dead one fails its own tasks and the others go on.
  if (flags_.all_devices && survey.devices.size() > 1) {
    gpus_ = survey.devices;
  } else if (!survey.devices.empty()) {
    no_gpu_reason_ = supervisor_.try_to_open(index).value_or("");
    if (no_gpu_reason_.empty()) gpus_ = {survey.devices.at(index)};
  }
  if (gpus_.empty() && flags_.names_a_device())
    throw Fatal(ExitCode::no_device, "no usable GPU: " + no_gpu_reason_);
  return gpus_;
}

void Campaign::fall_back_to_host() {
  report::tell("assay: no usable GPU (" + no_gpu_reason_ + "); checking the host's C math library instead");
  if (driver_installed_) note_shortfall();
}

void Campaign::require_trace() {
  for (const auto& gpu : gpus_) {
    const Params facts = supervisor_.capabilities_of(gpu.index);
    const Value* timers = find(facts, "timers");
    if (timers != nullptr && timers->to_string().rfind("trace", 0) != 0)
      throw Fatal(ExitCode::no_device,
                  "the trace timer is unavailable; there are only " + timers->to_string());
  }
}

ExitCode Campaign::run(const std::vector<runner::Stage>& stages, const std::optional<Checkup>& checkup) {
  bool anything_ran = false;
  bool healthy = true;
  const ExitCode code = recorder_.record(Context::now(command_, gpus_), [&] {
    std::vector<report::Card> cards;
    if (checkup) {
      for (const auto& gpu : gpus_) cards.push_back({gpu, supervisor_.health_of(gpu.index)});
    }
    runner::run_stages(stages, supervisor_, [&](const Record& record) {
      anything_ran = anything_ran || record.status != Status::skipped;
      recorder_.add(record);
    });
    if (checkup && !cards.empty()) healthy = conclude(cards, *checkup);
  });
  supervisor_.dismiss();
  if (code != ExitCode::passed) return code;
  if (!healthy && checkup && checkup->strict) return ExitCode::failed;
  return fell_short_ || !anything_ran ? ExitCode::no_device : ExitCode::passed;
}

bool Campaign::conclude(std::vector<report::Card>& cards, const Checkup& checkup) {
  for (auto& card : cards) card.after = supervisor_.health_of(card.device.index);
  report::Verdict verdict = report::judge(cards, recorder_.records(), checkup.rates);
  verdict.notes.insert(verdict.notes.end(), checkup.notes.begin(), checkup.notes.end());
  recorder_.conclude(report::summary_text(cards, recorder_.records(), verdict, os::terminal_of(stdout)),
                     report::health_json(cards, verdict));
  return verdict.findings.empty();
}

}  // namespace assay::cli

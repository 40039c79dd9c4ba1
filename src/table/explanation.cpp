#include "table/explanation.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "measure/explain/difference.hpp"
#include "measure/explain/units.hpp"
#include "table/variant_tables.hpp"

namespace assay {
namespace {

constexpr std::size_t most_kernels = 8;
constexpr std::size_t most_units = 4;

std::string percent(double share) { return formatted("{:.0f}%", 100 * share); }

// "transpose variant=naive: 1107 us, 12% of the DRAM limit"
std::string title_of(const Record& record) {
  const Metric* time = record.metric("time");
  const Metric* nearest = nullptr;
  for (const Metric& metric : record.metrics) {
    if (metric.of_peak && !metric.peak.empty() && (nearest == nullptr || metric.of_peak > nearest->of_peak))
      nearest = &metric;
  }
  std::string title = record.title() + (time != nullptr ? ": " + time->text() : "");
  if (nearest != nullptr)
    title += formatted(", {} of the {} limit", percent(nearest->of_peak.value_or(0)), nearest->peak);
  return title;
}

void add_causes(Table& table, const Record& record, const Profile& profile) {
  for (const Cause& cause : record.causes) {
    const bool is_limit = cause.code == "at_limit";
    const bool names_kernel = profile.kernels.size() > 1 && !cause.kernel.empty();
    std::string text = (names_kernel ? short_kernel_name(cause.kernel) + ": " : "") + cause.finding;
    if (cause.gain && !is_limit)
      text += formatted(" Up to {:.{}f}x.", *cause.gain, *cause.gain < 9.95 ? 1 : 0);
    table.rows.push_back({{cause.code, is_limit ? Tone::good : Tone::caution}, {text}});
    if (!cause.advice.empty()) table.rows.push_back({{}, {cause.advice}});
  }
  if (record.causes.empty())
    table.rows.push_back({{"no cause"}, {"Nothing that was seen accounts for the time."}});
}

// "L2 71%, DRAM 14%"
std::string busiest_of(const Params& utilization, std::size_t most) {
  std::vector<std::string> parts;
  for (const auto& [name, share] : measure::units_by_use(utilization)) {
    if (parts.size() < most && share >= 0.005) parts.push_back(name + " " + percent(share));
  }
  return joined(parts, ", ");
}

// "536.9 MB (536.9 MB declared)"
std::string amount_of(double measured, const std::optional<double>& declared, const char* unit) {
  return with_si_prefix(measured) + unit +
         (declared ? formatted(" ({}{} declared)", with_si_prefix(*declared), unit) : "");
}

std::string kernel_text(const KernelProfile& kernel) {
  const int launches = kernel.kernel.launches;
  std::vector<std::string> parts = {formatted("{} of the time{}", percent(kernel.share),
                                              launches > 1 ? formatted(" in {} launches", launches) : "")};
  if (const double waves = kernel.waves.value_or(0); waves >= 0.01)
    parts.push_back(formatted("{:.{}f} waves", waves, waves < 10 ? 2 : 0));
  if (kernel.of_roof && kernel.flops > 0.0 && kernel.bytes > 0.0) {
    parts.push_back(formatted("{} of the {} roofline at {} FLOP/B", percent(*kernel.of_roof), kernel.math,
                              four_digits(kernel.flops.value_or(0) / kernel.bytes.value_or(1))));
  }
  return short_kernel_name(kernel.kernel.name) + ": " + joined(parts, ", ");
}

void add_readings(Table& table, const Profile& profile) {
  const auto add = [&](const char* word, const std::string& text) {
    if (!text.empty()) table.rows.push_back({{word}, {text}});
  };
  add("busy", busiest_of(profile.utilization, most_units));
  std::vector<std::string> work;
  if (profile.bytes) work.push_back(amount_of(*profile.bytes, profile.declared_bytes, "B") + " in DRAM");
  if (profile.flops > 0.0 || (profile.flops && profile.declared_flops))
    work.push_back(amount_of(profile.flops.value_or(0), profile.declared_flops, "FLOP"));
  add("measured", joined(work, ", "));
  for (std::size_t i = 0; i < std::min(profile.kernels.size(), most_kernels); ++i)
    add("kernel", kernel_text(profile.kernels[i]));
  if (profile.kernels.size() > most_kernels)
    add("kernel", formatted("and {} more, which a JSON file lists", profile.kernels.size() - most_kernels));
  for (const auto& [word, microseconds] :
       {std::pair("copies", profile.copy_microseconds), std::pair("gaps", profile.gap_microseconds)}) {
    if (microseconds > 0.01 * profile.microseconds)
      add(word, percent(microseconds / profile.microseconds) + " of the time");
  }
  for (const Note& note : profile.notes) add("note", note.text);
}

auto case_of(const Record& variant) {
  return std::make_tuple(variant.device, variant.name, to_string(case_params_of(variant)));
}

// Whether a variant's speed-up is beyond doubt, and large enough to have a reason that shows.
bool differs_from_baseline(const Record& variant) {
  constexpr double least = 1.03;
  const double speedup = variant.value("speedup").value_or(1);
  return variant.value("speedup_low").value_or(speedup) > least ||
         variant.value("speedup_high").value_or(speedup) < 1 / least;
}

}  // namespace

std::vector<Table> explanation_tables(const std::vector<Record>& records) {
  std::map<decltype(case_of(Record())), const Record*> baselines;
  for (const Record& record : records) {
    if (is_explained(record) && is_timed_variant(record) && record.value("is_baseline") == 1)
      baselines[case_of(record)] = &record;
  }
  std::vector<Table> tables;
  std::set<std::string> told;
  for (const Record& record : records) {
    if (!record.profile || record.sweep_point) continue;
    Table& table = tables.emplace_back(Table{title_of(record), {{"", Align::left}, {"", Align::left}}});
    add_causes(table, record, *record.profile);
    const auto baseline = baselines.find(case_of(record));
    if (baseline != baselines.end() && differs_from_baseline(record)) {
      if (const auto why = measure::why_times_differ(*baseline->second, record))
        table.rows.push_back(
            {{"difference"}, {formatted("from {}: {}", baseline->second->param("variant"), *why)}});
    }
    add_readings(table, *record.profile);
    for (const Note& note : record.profile->unseen) {
      // How to allow the counters takes several lines, which a run needs only once.
      const std::string loss = note.text.substr(0, note.text.find(':'));
      const bool is_new = told.insert(note.text).second;
      table.rows.push_back(
          {{"unseen", Tone::caution}, {is_new || loss == note.text ? note.text : loss + "."}});
    }
  }
  return tables;
}

}  // namespace assay

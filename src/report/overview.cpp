// The title and the verdict.
#include "report/overview.hpp"

#include <algorithm>
#include <set>

#include "result/numbers.hpp"
#include "result/text.hpp"

namespace assay::report {
namespace {

struct Counts {
  std::size_t findings = 0;
  std::size_t failed = 0;
  std::size_t checked = 0;
  std::size_t unchecked = 0;
  std::size_t incomplete_runs = 0;
  std::size_t unjudged_runs = 0;
};

Counts counts_of(const Lineup& lineup) {
  Counts counts;
  for (const auto& run : lineup.runs) {
    counts.findings += run.file.health ? run.file.health->findings.size() : 0;
    counts.incomplete_runs += run.file.complete ? 0 : 1;
    counts.unjudged_runs += run.file.health && !run.entrant_of_device.empty() ? 0 : 1;
  }
  for (const auto& entrant : lineup.entrants) {
    for (const auto& record : entrant.records) {
      if (record.failed()) ++counts.failed;
      if (record.status == Status::ok) ++(record.checked ? counts.checked : counts.unchecked);
    }
  }
  return counts;
}

Cell verdict_of(const Counts& counts) {
  const std::string incomplete = counts.incomplete_runs > 0 ? ", incomplete" : "";
  if (counts.findings > 0) return {counted(counts.findings, "finding") + incomplete, Tone::bad};
  if (counts.failed > 0) return {counted(counts.failed, "failure") + incomplete, Tone::bad};
  if (counts.incomplete_runs > 0) return {"Incomplete", Tone::caution};
  if (counts.checked + counts.unchecked == 0) return {"Nothing was measured", Tone::caution};
  if (counts.unjudged_runs == 0) return {"Healthy", Tone::good};
  if (counts.unchecked == 0) return {"Passed", Tone::good};
  return {counts.checked == 0 ? "Unchecked" : "Passed where checked", Tone::caution};
}

std::vector<std::string> notes_of(const Run& run) {
  std::vector<std::string> notes;
  if (!run.file.complete) notes.emplace_back("The run is incomplete: it stopped early, or was still going.");
  if (run.entrant_of_device.empty()) notes.emplace_back("No GPU was measured.");
  if (run.file.health)
    notes.insert(notes.end(), run.file.health->notes.begin(), run.file.health->notes.end());
  return notes;
}

}  // namespace

std::string counted(std::size_t count, const std::string& noun) {
  return with_commas(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string title_of(const Lineup& lineup) {
  std::set<std::string> models;
  for (const auto& entrant : lineup.entrants) models.insert(entrant.model());
  const std::string model = models.size() == 1 ? *models.begin() : "";
  if (lineup.entrants.size() == 1) return model.empty() ? "Assay results" : model;
  const std::string several =
      lineup.runs.size() > 1 ? counted(lineup.runs.size(), "run") : counted(lineup.entrants.size(), "card");
  return model.empty() ? several : model + ": " + several;
}

Conclusion conclusion_of(const Lineup& lineup) {
  const std::size_t runs = lineup.runs.size();
  Conclusion conclusion{verdict_of(counts_of(lineup)),
                        runs == 1 ? lineup.runs.front().counts : "across " + counted(runs, "run"),
                        lineup.notes};
  std::map<std::string, std::set<const Run*>> noted_by;
  for (const auto& run : lineup.runs) {
    for (const auto& note : notes_of(run)) noted_by[note].insert(&run);
  }
  for (const auto& run : lineup.runs) {
    for (const auto& note : notes_of(run)) {
      if (noted_by[note].size() < runs) {
        conclusion.notes.push_back(run.label + ": " + note);
      } else if (&run == &lineup.runs.front()) {
        conclusion.notes.push_back(note);
      }
    }
  }
  return conclusion;
}

std::vector<Headline> headlines_of(const Entrant& entrant) {
  return entrant.device ? headlines_of(entrant.records, entrant.device->index) : std::vector<Headline>();
}

const Metric* reference_of(const Lineup& lineup, const Entrant& entrant, const Headline& headline) {
  const auto reference = lineup.references.find(entrant.model());
  if (reference == lineup.references.end()) return nullptr;
  const std::string title = sorted_title(*headline.record);
  for (const auto& record : reference->second) {
    if (record.name == headline.record->name && sorted_title(record) == title &&
        record.value(headline.metric->name) > 0.0)
      return record.metric(headline.metric->name);
  }
  return nullptr;
}

}  // namespace assay::report

#include "report/html/page.hpp"

#include <algorithm>
#include <set>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "report/html/markup.hpp"
#include "report/html/parts.hpp"
#include "report/overview.hpp"

namespace assay::report::html {
namespace {

constexpr const char* stylesheet =
#include "stylesheet.inc"
    ;

// The policy keeps a browser from fetching or running anything, whatever the page holds.
constexpr const char* head = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
)";

constexpr std::size_t most_rows_unfolded = 60;

// "2026-12-25T16:03:56Z" as "2026-12-25 16:03 UTC".
std::string readable_date(const std::string& date) {
  const bool is_utc = date.size() == 20 && date[10] == 'T' && date.back() == 'Z';
  return is_utc ? date.substr(0, 10) + " " + date.substr(11, 5) + " UTC" : date;
}

std::string one_or_count(const std::set<std::string>& names, const char* noun) {
  return names.size() > 1 ? counted(names.size(), noun) : joined(names, "");
}

std::string byline(const Report& report) {
  if (report.runs.size() > 1) return "";
  const Context& context = report.runs.front().file.context;
  std::set<std::string> hosts;
  std::set<std::string> drivers;
  for (const auto& device : context.devices) {
    if (!device.host.empty()) hosts.insert(device.host);
    if (!device.driver.empty()) drivers.insert("driver " + device.driver + ", runtime " + device.runtime);
  }
  if (hosts.empty()) hosts.insert(context.host);
  std::vector<std::string> parts = {"Assay " + context.assay_version, readable_date(context.date),
                                    one_or_count(hosts, "host"), one_or_count(drivers, "driver")};
  parts.erase(std::remove(parts.begin(), parts.end(), ""), parts.end());
  return joined(parts, " · ");
}

std::vector<Table> tables_at(Place place, const std::vector<Section>& sections) {
  std::vector<Table> tables;
  for (const Section& section : sections) {
    if (section.place == place) tables.insert(tables.end(), section.tables.begin(), section.tables.end());
  }
  return tables;
}

std::string verdict_part(const Report& report, const std::vector<Section>& sections) {
  const Conclusion conclusion = conclusion_of(report);
  std::string markup = element("b", conclusion.verdict.text) + " " + element("span", conclusion.counts);
  for (const Table& table : tables_at(Place::verdict, sections)) markup += table_markup(table);
  return wrapped(formatted(R"(div class="verdict {}")", class_of(conclusion.verdict.tone)),
                 markup + list_markup(conclusion.notes)) +
         "\n";
}

std::string folded_table(const Table& table, Fold fold) {
  constexpr std::size_t most_names = 6;
  // A table of a few benchmarks is folded under their names, so that each can be found.
  const bool has_few = !table.benchmarks.empty() && table.benchmarks.size() <= most_names;
  const auto failed = std::count_if(table.rows.begin(), table.rows.end(), [](const std::vector<Cell>& row) {
    return row.back().tone == Tone::bad;
  });
  return folded(
      escaped(has_few ? joined(table.benchmarks, ", ") : table.title) +
          element("span class=note", counted(table.rows.size(), "row")) +
          element("span class=note", table.skipped > 0 ? formatted("{} skipped", table.skipped) : "") +
          element("span class=bad", failed > 0 ? formatted("{} failed", failed) : ""),
      table_markup(table), fold);
}

std::string tables_part(const std::vector<Section>& sections) {
  std::string markup;
  for (const auto& [tables, place] : sections) {
    if (place != Place::folded && place != Place::unfolded) continue;
    std::size_t rows = 0;
    for (const auto& table : tables) rows += table.rows.size();
    const bool is_open = place == Place::unfolded && rows <= most_rows_unfolded;
    for (const auto& table : tables) markup += folded_table(table, is_open ? Fold::open : Fold::closed);
  }
  return markup;
}

std::string choice_note(const Report& report, const Selection& selection) {
  if (selection.size() == report.by_device.size()) return "";
  std::vector<std::string> labels;
  for (const DeviceResults* results : selection) labels.push_back(results->label);
  return element("p class=note", formatted("From here on, plots and benchmarks' tables show only {}. A "
                                           "report as Markdown or CSV has the others too.",
                                           joined(labels, "; ")));
}

bool has_thermal_test(const Selection& selection) {
  const auto thermal = [](const Record& record) {
    return has_plot(record, PlotSpec::Type::heat_and_power) ? record.name : "";
  };
  return grouped(selection, thermal).size() > 0;
}

struct Part {
  std::string id;
  std::string heading;
  std::string markup;
};

std::vector<Part> parts_of(const Report& report, const Selection& selection,
                           const std::vector<Section>& sections) {
  const std::string headlines = headline_tiles(report);
  std::vector<Plot> limits = roofline(selection);
  const std::vector<Plot> by_working_set = working_set_plots(selection);
  limits.insert(limits.end(), by_working_set.begin(), by_working_set.end());
  std::vector<Part> parts = {{"headlines", "Headline figures", headlines},
                             {"times", "Times", headlines.empty() ? benchmark_tiles(selection) : ""}};
  for (const Table& table : tables_at(Place::above_plots, sections))
    parts.push_back({lower_case(table.title), table.title, table_markup(table)});
  const std::vector<Part> rest = {
      {"fleet", "All cards", figures(fleet_plots(report)) + choice_note(report, selection)},
      {"variants", "Variants", figures(variant_plots(selection))},
      {"causes", "Causes", explanations(selection)},
      {"limits", "Arithmetic and memory", figures(limits)},
      {"sweeps", "Sweeps", figures(tuning_plots(selection))},
      {"series", has_thermal_test(selection) ? "Heat and power" : "Series", figures(series_plots(selection))},
      {"peers", "Between cards", peer_matrices(selection)},
      {"scaling", "Scaling", figures(scaling_plots(selection))},
      {"errors", "Where the errors lie", error_maps(selection)},
      {"accuracy", "Accuracy", accuracy_part(selection)},
      {"tables", "Tables", tables_part(sections)}};
  parts.insert(parts.end(), rest.begin(), rest.end());
  return parts;
}

}  // namespace

std::string page(const Report& report) {
  const Selection selection = report.chosen(most_styles);
  const std::vector<Section> sections = sections_of(report, selection);
  std::string links;
  std::string body;
  for (const auto& [id, heading, markup] : parts_of(report, selection, sections)) {
    if (markup.empty()) continue;
    links += element(formatted(R"(a href="#{}")", id), heading);
    body += wrapped(formatted(R"(section id="{}")", id), element("h2", heading) + markup) + "\n";
  }
  const std::string title = title_of(report);
  return head + element("title", title + " · Assay") + "\n" + wrapped("style", stylesheet) + "\n" +
         wrapped("header", element("h1", title) + element("p", byline(report))) + "\n" +
         wrapped("main", verdict_part(report, sections) + wrapped("nav", links) + "\n" + body) +
         "\n</html>\n";
}

}  // namespace assay::report::html

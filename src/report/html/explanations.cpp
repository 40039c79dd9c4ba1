// Each explained case, with a bar for each unit's use above its causes.
#include <algorithm>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "measure/explain/units.hpp"
#include "report/html/markup.hpp"
#include "report/html/parts.hpp"
#include "table/explanation.hpp"

namespace assay::report::html {
namespace {

constexpr std::size_t most_cases = 500;
constexpr std::size_t most_cases_unfolded = 8;

std::string unit_tiles(const Params& utilization) {
  std::string tiles;
  for (const auto& [name, share] : measure::units_by_use(utilization)) {
    const std::string bar = formatted(R"(<i style="width:{:.1f}%"></i>)", 100 * std::clamp(share, 0.0, 1.0));
    tiles += wrapped("div class=tile", element("h3", formatted("{} {:.0f}%", name, 100 * share)) +
                                           wrapped(R"(div class="bar c0")", bar));
  }
  return wrapped(R"(div class="tiles units")", tiles);
}

std::string summary_of(const Record& record, const Table& table, const std::string& owner) {
  std::string markup = escaped(table.title) + element("span class=note", owner);
  if (record.causes.empty()) return markup;
  const Cell& first = table.rows.front().front();
  return markup + element(formatted("span class={}", class_of(first.tone)), first.text);
}

}  // namespace

std::string explanations(const Selection& selection) {
  std::size_t cases = 0;
  for (const DeviceResults* results : selection)
    cases += std::count_if(results->records.begin(), results->records.end(), is_explained);
  std::string markup;
  std::size_t shown = 0;
  for (const DeviceResults* results : selection) {
    const std::vector<Table> tables = explanation_tables(results->records);
    auto table = tables.begin();
    for (const Record& record : results->records) {
      if (!record.profile || record.sweep_point || shown == most_cases) continue;
      markup += folded(summary_of(record, *table, results->label),
                       unit_tiles(record.profile->utilization) + table_markup(*table),
                       cases <= most_cases_unfolded ? Fold::open : Fold::closed);
      ++table;
      ++shown;
    }
  }
  if (shown == cases) return markup;
  return markup + element("p class=note", "And " + counted(cases - shown, "more case") +
                                              ". A report as Markdown has them all.");
}

}  // namespace assay::report::html

// The accuracy table, and each function's error by the size of its input.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "report/html/markup.hpp"
#include "report/html/parts.hpp"
#include "report/overview.hpp"
#include "table/matrix_table.hpp"

namespace assay::report::html {
namespace {

constexpr int columns = 100;
constexpr std::size_t most_plots_of_a_type = 300;
constexpr std::size_t most_plots_unfolded = 48;

// Exponents as columns of the plot. Those near zero get more room, since most inputs and faults are there.
class Exponents {
 public:
  explicit Exponents(const Group& group) {
    const std::string type = group.front().record->param("type");
    if (type == "f32" || type == "bf16") reach_ = 128;
    if (type == "f64") reach_ = 1024;
    for (const auto& owned : group) {
      for (const auto& binade : owned.record->by_binade)
        reach_ = std::max(reach_, std::abs(1.0 * binade.exponent));
    }
  }

  double column_of(double exponent) const {
    constexpr double even_stretch = 8;
    return columns * (1 + std::asinh(exponent / even_stretch) / std::asinh((reach_ + 1) / even_stretch)) / 2;
  }

  Axis axis() const {
    Axis axis{"size of the input", [](double column) { return column / columns; }, {{column_of(0), "1"}}};
    std::array<double, 3> marked = {8, 32, reach_};
    if (reach_ > 128) marked = {16, reach_ / 8, reach_};
    if (reach_ < 128) marked = {std::round(reach_ / 4), std::round(reach_ / 1.6), reach_};
    for (const double exponent : marked) {
      axis.ticks.push_back({column_of(exponent), "2", formatted("{:.0f}", exponent)});
      axis.ticks.push_back({column_of(-exponent), "2", formatted("−{:.0f}", exponent)});
    }
    return axis;
  }

 private:
  double reach_ = 16;  // f16's
};

// Each column has the worst of the binades that touch it, so thinning hides no peak.
void add_steps(Line& line, const Record& record, const Exponents& exponents, bool negative) {
  std::array<double, columns + 1> worst{};
  worst.fill(-1);
  for (const auto& binade : record.by_binade) {
    if (binade.negative != negative) continue;
    const auto first = static_cast<int>(exponents.column_of(binade.exponent));
    const int end = std::max(first + 1, static_cast<int>(exponents.column_of(binade.exponent + 1.0)));
    for (int column = first; column < std::min(end, columns); ++column)
      worst.at(column) = std::max(worst.at(column), binade.max_error);
  }
  const double sign = negative ? -1 : 1;
  double before = -1;
  for (int column = 0; column <= columns; ++column) {
    const double now = worst.at(column);
    if (now == before) continue;
    line.points.push_back({1.0 * column, sign * std::max(before, 0.0)});
    line.points.push_back({1.0 * column, sign * std::max(now, 0.0)});
    if (now < 0) line.points.push_back({NAN, NAN});
    before = now;
  }
}

std::string note_on(const OwnedRecord& worst, bool say_whose) {
  const Record& record = *worst.record;
  const auto error = record.value("max_error");
  if (!error) return "";
  std::string note =
      formatted("Worst: {}{} ULP", covers_every_input(record) ? "" : "at least ", four_digits(*error));
  for (const auto& example : record.worst) {
    if (example.error_class == "max_error") note += " at " + joined(example.input, ", ");
  }
  return say_whose ? note + " (" + record.param("provider") + ")" : note;
}

Plot plot_of(const std::string& title, const Group& group) {
  const Exponents exponents(group);
  const OwnedRecord& worst =
      *std::max_element(group.begin(), group.end(), [](const OwnedRecord& a, const OwnedRecord& b) {
        return a.record->value("max_error") < b.record->value("max_error");
      });
  Plot plot{title};
  double greatest = 0.5;
  bool several_providers = false;
  for (const auto& [owner, record] : group) {
    Line& line = plot.lines.emplace_back(Line{record->param("provider"), owner, {}, Stroke::area});
    for (const bool negative : {false, true}) add_steps(line, *record, exponents, negative);
    for (const auto& binade : record->by_binade) greatest = std::max(greatest, binade.max_error);
    plot.failed = plot.failed || record->failed();
    several_providers = several_providers || line.label != plot.lines.front().label;
  }
  plot.note = note_on(worst, several_providers);
  if (plot.failed) plot.title += ": wrong";

  // A bound far above the errors would flatten them.
  const auto& bound = worst.record->bound;
  if (bound && bound->metric == "max_error" && bound->text.empty() && bound->ulps > 0 &&
      bound->ulps <= 4 * greatest) {
    const double ulps = bound->ulps;
    plot.lines.push_back({formatted("bound: {} ULP", ulps),
                          {},
                          {{0, ulps}, {columns, ulps}, {NAN, NAN}, {0, -ulps}, {columns, -ulps}},
                          Stroke::guide});
    greatest = std::max(greatest, ulps);
  }
  plot.x = exponents.axis();
  plot.y = mirrored_axis("ULP: positive inputs above, negative below", greatest);
  return plot;
}

// Returns the accuracy records, labelled so that each device's providers get columns of their own.
std::vector<Record> accuracy_records(const Selection& selection) {
  std::vector<Record> records;
  for (const DeviceResults* results : selection) {
    for (const auto& record : results->records) {
      if (record.kind != Kind::accuracy) continue;
      records.push_back(results->label.empty() ? record : in_column_of(results->label, record));
    }
  }
  return records;
}

// "expf range=0:1"
std::string function_title(const Record& record) {
  Record function{record.kind, record.name};
  std::copy_if(record.params.begin(), record.params.end(), std::back_inserter(function.params),
               [](const Param& param) { return param.name != "provider" && param.name != "type"; });
  return function.title();
}

}  // namespace

std::string accuracy_part(const Selection& selection) {
  const std::vector<Record> records = accuracy_records(selection);
  const auto function_of = [](const Record& record) {
    if (record.by_binade.empty() || find(record.params, "at") != nullptr) return std::string();
    return record.param("type") + "\n" + function_title(record);
  };
  const auto functions = grouped(selection, function_of);
  Ordered<std::vector<Plot>> by_type;
  for (const auto& [key, group] : functions) {
    const Record& record = *group.front().record;
    by_type[record.param("type")].push_back(plot_of(function_title(record), group));
  }
  std::string markup;
  for (const ReportSection& section : report_sections()) {
    if (section.kind != Kind::accuracy) continue;
    for (Table& table : section.tables(records)) {
      if (markup.empty() && table.title != matrix_table({}).title)
        table.title = "The greatest distance from the correctly rounded result, in ULP";
      markup += element("h3", table.title) + table_markup(table);
    }
  }
  if (functions.size() > 0) markup += element("h3", "The worst error by the size of the input");
  for (const auto& [type, plots] : by_type) {
    const auto wrong =
        std::count_if(plots.begin(), plots.end(), [](const Plot& plot) { return plot.failed; });
    markup += folded(
        escaped(type + ": " + counted(plots.size(), "function")) +
            element("span class=bad", wrong > 0 ? formatted("{} wrong", wrong) : ""),
        figures(plots, most_plots_of_a_type),
        functions.size() <= most_plots_unfolded || by_type.place_of(type) == 0 ? Fold::open : Fold::closed);
  }
  return markup;
}

}  // namespace assay::report::html

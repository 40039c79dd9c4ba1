// Functions down, the tolerance, then a column for each provider and platform.

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "report/tables.hpp"
#include "result/numbers.hpp"
#include "result/text.hpp"

namespace assay::report {
namespace {

using Group = std::vector<const Record*>;

std::string param(const Record& record, const char* name) {
  const Value* value = find(record.params, name);
  return value != nullptr ? value->to_string() : "";
}

template <class Key>
std::vector<Group> grouped(const Group& records, Key key) {
  std::vector<Group> groups;
  for (const Record* record : records) {
    const auto same = std::find_if(groups.begin(), groups.end(),
                                   [&](const Group& group) { return key(*group.front()) == key(*record); });
    (same != groups.end() ? *same : groups.emplace_back()).push_back(record);
  }
  return groups;
}

auto function_of(const Record& record) {
  return std::tuple(record.name, param(record, "type"), param(record, "range"));
}
auto provider_of(const Record& record) { return std::tuple(param(record, "provider"), record.device); }

// A sample can only show that the worst is at least this.
std::string at_least(const Record& record) { return record.coverage == "exhaustive" ? "" : ">= "; }

Cell distance_cell(const Record& record) {
  if (record.status == Status::skipped) return {};
  const Metric* distance = record.metric("max_distance");
  const std::string figure = distance != nullptr ? at_least(record) + distance->value.to_string() : "";
  if (record.status == Status::ok) return {figure};
  return {to_string(record.status) + (figure.empty() ? "" : ": " + figure), Tone::bad};
}

std::vector<Cell> detail_cells(const Record& record) {
  const auto error = record.value("max_error");
  const auto inputs = record.value("inputs");
  if (!error || !inputs) return {{}, {}, {}};
  const auto worst = std::find_if(record.worst.begin(), record.worst.end(),
                                  [](const Example& e) { return e.error_class == "max_error"; });
  return {{at_least(record) + (*error < 1e6 ? formatted("{:.4f}", *error) : four_digits(*error))},
          {worst != record.worst.end() ? joined(worst->input, ", ") : ""},
          {with_commas(static_cast<std::uint64_t>(record.value("misrounded").value_or(0)))}};
}

Cell tolerance_cell(const Group& row) {
  const auto bounded =
      std::find_if(row.begin(), row.end(), [](const Record* record) { return record->bound.has_value(); });
  if (bounded == row.end()) return {"none"};
  const Bound bound = (*bounded)->bound.value_or(Bound{});
  return {bound.source == "cr" ? "CR" : formatted("{}", bound.ulps)};
}

std::string heading_of(const Group& column, bool several_devices) {
  const Record& first = *column.front();
  return param(first, "provider") + (several_devices && first.device ? formatted(" #{}", *first.device) : "");
}

void add_provider_notes(Table& table, const Group& column, const std::string& heading) {
  const auto ran = std::find_if(column.begin(), column.end(),
                                [](const Record* record) { return record->metric("inputs") != nullptr; });
  if (ran != column.end()) {
    const Record& record = **ran;
    const std::string inputs = with_commas(static_cast<std::uint64_t>(record.value("inputs").value_or(0)));
    const std::string range = param(record, "range").empty() ? "" : " in " + param(record, "range");
    table.notes.push_back(formatted(record.coverage == "exhaustive"
                                        ? "{}: {} on {}, all {} inputs{}"
                                        : "{}: {} on {}, a sample of {} inputs{}, so lower bounds",
                                    heading, record.provider_version, record.platform, inputs, range));
  }
  std::map<std::string, std::vector<std::string>> skipped_by_reason;
  for (const Record* record : column) {
    if (record->status == Status::skipped) skipped_by_reason[record->message].push_back(record->name);
    if (record->failed())
      table.notes.push_back(
          formatted("{}: {} on {}: {}", to_string(record->status), record->name, heading, record->message));
  }
  for (const auto& [reason, names] : skipped_by_reason) {
    const std::string which =
        names.size() == column.size() && names.size() > 1 ? "" : formatted(" {}", joined(names, ", "));
    table.notes.push_back(formatted("{}: skipped{}: {}", heading, which, reason));
  }
}

}  // namespace

Table accuracy_table(const std::vector<Record>& records) {
  Group all;
  std::set<int> devices;
  for (const auto& record : records) {
    if (record.kind != Kind::accuracy) continue;
    all.push_back(&record);
    if (record.device) devices.insert(*record.device);
  }
  const std::vector<Group> columns = grouped(all, provider_of);
  const bool detailed = columns.size() == 1;

  Table table;
  table.title = "Accuracy: the greatest distance from the correctly rounded result, in ULP";
  table.columns = {{"function", Align::left}, {"tolerance"}};
  for (const auto& column : columns) {
    table.columns.push_back({heading_of(column, devices.size() > 1)});
    add_provider_notes(table, column, table.columns.back().heading);
  }
  if (detailed)
    table.columns.insert(
        table.columns.end(),
        {{"max error", Align::right, 1}, {"at", Align::right, 3}, {"misrounded", Align::right, 2}});

  for (const auto& function : grouped(all, function_of)) {
    std::vector<Cell> row = {{function.front()->name}, tolerance_cell(function)};
    for (const auto& column : columns) {
      const auto record = std::find_if(function.begin(), function.end(), [&](const Record* r) {
        return provider_of(*r) == provider_of(*column.front());
      });
      row.push_back(record != function.end() ? distance_cell(**record) : Cell{});
    }
    if (detailed) {
      for (const auto& cell : detail_cells(*function.front())) row.push_back(cell);
    }
    table.rows.push_back(row);
  }
  return table;
}

}  // namespace assay::report

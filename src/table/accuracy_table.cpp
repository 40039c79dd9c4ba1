// The accuracy table has a row for each function and a column for each provider. The input table lists
// examples.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <set>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "table/matrix_table.hpp"
#include "table/tables.hpp"

namespace assay {
namespace {

using Group = std::vector<const Record*>;

std::string error_text(double error) {
  return error < 1e6 ? formatted("{:.4f}", error) : formatted("{:.4g}", error);
}

// A file that was edited can hold any number here.
std::string count_text(const Record& record, const char* metric) {
  const double count = record.value(metric).value_or(0);
  return count >= 0 && count < 0x1p64 ? with_commas(static_cast<std::uint64_t>(count)) : four_digits(count);
}

template <class Key>
std::vector<Group> grouped(const Group& records, Key key) {
  std::vector<Group> groups;
  std::map<decltype(key(Record{})), std::size_t> places;
  for (const Record* record : records) {
    const auto [place, is_new] = places.emplace(key(*record), groups.size());
    (is_new ? groups.emplace_back() : groups[place->second]).push_back(record);
  }
  return groups;
}

// Identifies a row, by the function's name and every param but the provider.
auto function_of(const Record& record) {
  std::map<std::string, std::string> params;
  for (const auto& [name, value] : record.params) params[name] = value.to_string();
  params.erase("provider");
  return std::pair(record.name, params);
}
auto provider_of(const Record& record) { return std::tuple(record.param("provider"), record.device); }

std::string at_least(const Record& record) { return covers_every_input(record) ? "" : ">= "; }

bool ran(const Group& records) {
  return std::any_of(records.begin(), records.end(),
                     [](const Record* r) { return r->status != Status::skipped; });
}

Cell distance_cell(const Record& record) {
  if (record.status == Status::skipped) return {};
  const Metric* distance = record.metric("max_distance");
  const std::string figure = distance != nullptr ? at_least(record) + distance->value.to_string() : "";
  const std::string suffix = figure.empty() ? "" : ": " + figure;
  if (record.failed()) return {to_string(record.status) + suffix, Tone::bad};
  if (record.checked) return {figure};
  return {(record.undecided ? "undecided" : "unchecked") + suffix, Tone::caution};
}

// Returns an example's input in decimal, with the fewest digits that give it.
std::string decimal_input(const Record& record, const Example& example) {
  std::vector<std::string> numbers;
  for (const std::string& text : example.input) {
    const double value = std::strtod(text.c_str(), nullptr);
    const bool is_float = record.param("type") != "f64" && std::abs(value) < 0x1p128;
    numbers.push_back(is_float ? formatted("{}", static_cast<float>(value)) : formatted("{}", value));
  }
  return joined(numbers, ", ");
}

Cell size_cell(const Record& record, const char* metric) {
  const auto size = record.value(metric);
  return {size ? at_least(record) + formatted("{:.3g}", *size) : ""};
}

std::vector<Cell> detail_cells(const Record* record) {
  const auto error = record != nullptr ? record->value("max_error") : std::nullopt;
  if (!error) return std::vector<Cell>(6);
  const auto worst = std::find_if(record->worst.begin(), record->worst.end(),
                                  [](const Example& e) { return e.error_class == "max_error"; });
  return {{at_least(*record) + error_text(*error)},
          {worst != record->worst.end() ? joined(worst->input, ", ") : ""},
          {worst != record->worst.end() ? decimal_input(*record, *worst) : ""},
          size_cell(*record, "max_absolute_error"),
          size_cell(*record, "max_relative_error"),
          {count_text(*record, "misrounded")}};
}

// Long bounds, each once. A cell points to its own as "[1]".
class Footnotes {
 public:
  std::string mark_for(const std::string& text) {
    const auto [entry, is_new] = numbers_.try_emplace(text, texts_.size() + 1);
    if (is_new) texts_.push_back(text);
    return formatted("[{}]", entry->second);
  }
  void add_to(Table& table) const {
    for (std::size_t i = 0; i < texts_.size(); ++i)
      table.notes.push_back(formatted("[{}] {}", i + 1, texts_[i]));
  }

 private:
  std::vector<std::string> texts_;
  std::map<std::string, std::size_t> numbers_;
};

std::string tolerance_of(const Record& record, Footnotes& footnotes) {
  if (!record.bound) return "none";
  const Bound& bound = *record.bound;
  if (!bound.text.empty()) return footnotes.mark_for(bound.text);
  const bool is_correct_rounding =
      bound.metric == "max_distance" && bound.ulps == 0 && bound.source != "cuda";
  return is_correct_rounding ? "CR" : formatted("{}", bound.ulps);
}

// Lists each distinct bound that the row's providers are held to, in the order of the columns.
Cell tolerance_cell(const Group& row, Footnotes& footnotes) {
  std::vector<std::string> bounds;
  for (const Record* record : row) {
    if (record->status == Status::skipped && (ran(row) || !bounds.empty())) continue;
    const std::string bound = tolerance_of(*record, footnotes);
    if (std::count(bounds.begin(), bounds.end(), bound) == 0) bounds.push_back(bound);
  }
  return {joined(bounds, ", ")};
}

// Labels a row with its name, and whatever tells it from other rows of that name.
class Labels {
 public:
  explicit Labels(const std::vector<Group>& rows) {
    for (const Group& row : rows) {
      const auto [name, params] = function_of(*row.front());
      ++rows_named_[name];
      for (const auto& [key, value] : params) ++rows_with_param_[{name, key, value}];
    }
  }

  std::string of(const Record& record) const {
    const auto [name, params] = function_of(record);
    std::vector<std::string> differences;
    for (const auto& [key, value] : params) {
      if (rows_with_param_.at({name, key, value}) < rows_named_.at(name)) differences.push_back(value);
    }
    return differences.empty() ? name : formatted("{} ({})", name, joined(differences, ", "));
  }

 private:
  std::map<std::string, std::size_t> rows_named_;
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> rows_with_param_;
};

std::string heading_of(const Group& column, bool several_devices) {
  const Record& first = *column.front();
  return first.param("provider") + (several_devices && first.device ? formatted(" #{}", *first.device) : "");
}

std::string inputs_text(const Record& record) {
  std::string range = record.param("range").empty() ? "" : " in " + record.param("range");
  if (const std::string of_y = record.param("range_y"); !of_y.empty() && of_y != record.param("range"))
    range += " with y in " + of_y;
  if (!record.param("at").empty()) return "one input";
  if (record.shard && record.shard->count > 1)
    return formatted("shard {} of {}{}", record.shard->index, record.shard->count, range);
  if (record.coverage == "searched") return "a search" + range;
  return formatted(record.coverage == "exhaustive" ? "all {} inputs{}" : "a sample of {} inputs{}",
                   count_text(record, "inputs"), range);
}

void add_coverage_note(Table& table, const Group& column, const std::string& heading) {
  constexpr std::size_t most_named = 4;
  const Record* example = nullptr;
  std::vector<std::string> ways;
  bool has_lower_bounds = false;
  for (const Record* record : column) {
    if (record->metric("inputs") == nullptr) continue;
    example = record;
    has_lower_bounds = has_lower_bounds || !at_least(*record).empty();
    const std::string way = inputs_text(*record);
    if (ways.size() <= most_named && std::count(ways.begin(), ways.end(), way) == 0) ways.push_back(way);
  }
  if (example == nullptr) return;
  if (ways.size() > most_named) ways = {"inputs by type"};
  const char* const caveat = ways.size() == 1 ? ", so lower bounds" : "; >= marks a lower bound";
  table.notes.push_back(formatted("{}: {} on {}, {}{}", heading, example->provider_version, example->platform,
                                  joined(ways, " or "), has_lower_bounds ? caveat : ""));
}

bool has_throughput(const Group& column) {
  return std::any_of(column.begin(), column.end(),
                     [](const Record* r) { return r->metric("throughput") != nullptr; });
}

Cell throughput_cell(const Record* record) {
  const auto rate = record != nullptr ? record->value("throughput") : std::nullopt;
  return {rate ? four_digits(*rate) : ""};
}

// Names the reference of users' own functions, since their names do not say what it is.
void add_reference_note(Table& table, const Group& records) {
  std::vector<std::string> references;
  for (const auto& group : grouped(records, [](const Record& record) { return record.param("against"); })) {
    if (!group.front()->param("against").empty()) references.push_back(group.front()->param("against"));
  }
  if (references.empty()) return;
  table.notes.push_back(
      "against " + joined(references, ", ") +
      (has_throughput(records) ? "; G/s is 10^9 evaluations a second, on a GPU or one core" : ""));
}

// Names the fastest among a user's functions that have the same reference and type.
void add_fastest_notes(Table& table, const Group& column, const std::string& heading, const Labels& labels) {
  const auto job_of = [](const Record& record) {
    return std::pair(record.param("against"), record.param("type"));
  };
  for (const Group& rivals : grouped(column, job_of)) {
    const Record* fastest = nullptr;
    double best_rate = 0;
    for (const Record* record : rivals) {
      const double rate = record->value("throughput").value_or(0);
      if (record->status != Status::ok || !record->checked || !(rate > best_rate)) continue;
      fastest = record;
      best_rate = rate;
    }
    if (fastest != nullptr && rivals.size() > 1)
      table.notes.push_back(
          formatted("{}: the fastest within its bound is {}", heading, labels.of(*fastest)));
  }
}

void add_provider_notes(Table& table, const Group& column, const std::string& heading, const Labels& labels) {
  add_coverage_note(table, column, heading);
  std::map<std::string, std::vector<std::string>> skipped_by_reason;
  for (const Record* record : column) {
    if (record->status == Status::skipped) skipped_by_reason[record->message].push_back(record->name);
    if (record->failed())
      table.notes.push_back(formatted("{}: {} on {}: {}", to_string(record->status), labels.of(*record),
                                      heading, record->message));
  }
  add_fastest_notes(table, column, heading, labels);
  for (const auto& [reason, names] : skipped_by_reason) {
    const std::string which =
        names.size() == column.size() && names.size() > 1 ? "" : formatted(" {}", joined(names, ", "));
    table.notes.push_back(formatted("{}: skipped{}: {}", heading, which, reason));
  }
}

void add_figures(std::vector<Cell>& row, const Group& function, const std::vector<Group>& columns,
                 const std::set<const Group*>& timed_columns, bool detailed) {
  const Record* measured = nullptr;
  for (const auto& column : columns) {
    const auto record = std::find_if(function.begin(), function.end(), [&](const Record* r) {
      return provider_of(*r) == provider_of(*column.front());
    });
    row.push_back(record != function.end() ? distance_cell(**record) : Cell{});
    if (timed_columns.count(&column) > 0)
      row.push_back(throughput_cell(record != function.end() ? *record : nullptr));
    if (record != function.end() && (*record)->status != Status::skipped) measured = *record;
  }
  if (detailed) {
    for (const auto& cell : detail_cells(measured)) row.push_back(cell);
  }
}

}  // namespace

bool covers_every_input(const Record& record) {
  return record.coverage == "exhaustive" && record.shard.value_or(Shard{}).count == 1 &&
         record.value("undecided").value_or(0) == 0;
}

Table accuracy_table(const std::vector<Record>& records) {
  Group all;
  std::set<int> devices;
  for (const auto& record : records) {
    if (record.kind != Kind::accuracy || is_of_a_matrix_unit(record)) continue;
    all.push_back(&record);
    if (record.device) devices.insert(*record.device);
  }
  const std::vector<Group> columns = grouped(all, provider_of);
  const std::vector<Group> rows = grouped(all, function_of);
  const Labels labels(rows);
  const bool detailed = std::count_if(columns.begin(), columns.end(), ran) == 1;

  Table table;
  table.title = "Accuracy: the greatest distance from the correctly rounded result, in ULP";
  table.columns = {{"function", Align::left}, {"tolerance"}};
  add_reference_note(table, all);
  std::set<const Group*> timed_columns;
  for (const auto& column : columns) {
    table.columns.push_back({heading_of(column, devices.size() > 1)});
    add_provider_notes(table, column, table.columns.back().heading, labels);
    if (!has_throughput(column)) continue;
    table.columns.push_back({"G/s"});
    timed_columns.insert(&column);
  }
  if (detailed)
    table.columns.insert(table.columns.end(), {{"max error", Align::right, 1},
                                               {"at", Align::right, 6},
                                               {"in decimal", Align::right, 4},
                                               {"absolute", Align::right, 2},
                                               {"relative", Align::right, 5},
                                               {"misrounded", Align::right, 3}});

  Footnotes footnotes;
  for (const auto& function : rows) {
    std::vector<Cell> row = {{labels.of(*function.front())}, tolerance_cell(function, footnotes)};
    add_figures(row, function, columns, timed_columns, detailed);
    table.rows.push_back(row);
  }
  footnotes.add_to(table);
  return table;
}

Table input_table(const std::vector<Record>& records) {
  Table table;
  table.columns = {{"function", Align::left},
                   {"provider", Align::left},
                   {"input"},
                   {"in decimal", Align::right, 3},
                   {"result"},
                   {"correctly rounded", Align::right, 2},
                   {"exact"},
                   {"error"},
                   {"distance", Align::right, 1}};
  bool has_failures = false;
  for (const auto& record : records) {
    const auto add = [&](const Example& example) {
      table.rows.push_back({{record.name},
                            {record.param("provider")},
                            {joined(example.input, ", ")},
                            {decimal_input(record, example)},
                            {example.got},
                            {example.expected},
                            {example.exact},
                            {example.error ? error_text(*example.error) : ""},
                            {example.distance ? std::to_string(*example.distance) : ""}});
    };
    const auto point = std::find_if(record.worst.begin(), record.worst.end(),
                                    [](const Example& e) { return e.error_class == "at"; });
    if (point != record.worst.end()) {
      add(*point);
    } else if (!record.failures.empty()) {
      has_failures = true;
      std::for_each(record.failures.begin(), record.failures.end(), add);
      table.notes.push_back(formatted("{} on {}: the first {} of {}", record.name, record.param("provider"),
                                      with_commas(record.failures.size()), count_text(record, "over_bound")));
    }
  }
  table.title =
      has_failures ? "Inputs over the bound, with errors in ULP" : "One input, with its error in ULP";
  return table;
}

}  // namespace assay

#include "table/matrix_table.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "table/ordered.hpp"

namespace assay {
namespace {

std::string text_of(const Record& record, const char* name) {
  const Metric* metric = record.metric(name);
  std::string text = metric != nullptr ? metric->value.to_string() : "";
  std::replace(text.begin(), text.end(), '_', ' ');
  return text;
}

std::string percentage(const Record& record, const char* name) {
  const std::optional<double> value = record.value(name);
  return value ? formatted(*value < 0.01 ? "{:.5f}%" : "{:.3f}%", *value) : "";
}

std::string subnormals_of(const Record& record) {
  const bool inputs = text_of(record, "subnormal_inputs") == "flushed";
  const std::string sums = text_of(record, "subnormal_sums");
  if (sums == "flushed") return inputs ? "flushed" : "sums flushed";
  return inputs ? "inputs flushed" : sums;
}

// Returns what the columns leave unsaid about an unusual unit.
std::vector<std::string> remarks_on(const Record& record) {
  std::vector<std::string> remarks;
  const auto differs = [&](const char* name, const std::string& usual) {
    return record.metric(name) != nullptr && text_of(record, name) != usual;
  };
  if (differs("run", text_of(record, "block")))
    remarks.push_back("blocks take turns at " + text_of(record, "run") + " products");
  if (differs("c_added", "first")) remarks.emplace_back("C is added last, rounding to nearest");
  if (differs("term_rounding", "toward zero"))
    remarks.push_back("terms are rounded " + text_of(record, "term_rounding"));
  if (differs("sum_bits", "23"))
    remarks.push_back("the sum keeps " + text_of(record, "sum_bits") + " of a float's 23 fraction bits");
  if (!record.message.empty()) remarks.push_back(verdict_word(record) + ": " + record.message);
  return remarks;
}

std::vector<Cell> row_of(const Record& record) {
  const std::string verdict = verdict_word(record);
  const Tone unless_failed = verdict == "ok" ? Tone::good : Tone::caution;
  return {{record.param("type")},
          {record.param("instruction")},
          {text_of(record, "block")},
          {text_of(record, "fraction_bits")},
          {text_of(record, "rounding")},
          {subnormals_of(record)},
          {text_of(record, "mismatches")},
          {percentage(record, "sum_error")},
          {percentage(record, "promoted_sum_error")},
          {verdict, record.failed() ? Tone::bad : unless_failed}};
}

}  // namespace

Table matrix_table(const std::vector<Record>& records) {
  Table table{"The matrix unit: how it adds products to a float",
              {{"type", Align::left},
               {"instruction", Align::left},
               {"block"},
               {"fraction bits"},
               {"rounding", Align::left, 2},
               {"subnormals", Align::left, 3},
               {"mismatches", Align::right, 1},
               {"sum error"},
               {"promoted", Align::right, 4},
               {"verdict", Align::left}}};
  std::vector<const Record*> shown;
  std::set<std::pair<std::optional<int>, std::string>> cards;
  for (const Record& record : records) {
    if (!is_of_a_matrix_unit(record)) continue;
    shown.push_back(&record);
    if (!record.platform.empty()) cards.emplace(record.device, record.platform);
  }
  if (cards.size() > 1) table.columns.insert(table.columns.begin(), {"card", Align::left});
  Ordered<std::vector<std::string>> units_by_remark;
  std::set<double> counts;
  for (const Record* record : shown) {
    const std::string card = record->platform + (record->device ? formatted(" #{}", *record->device) : "");
    std::vector<Cell>& row = table.rows.emplace_back(row_of(*record));
    if (cards.size() > 1) row.insert(row.begin(), {card});
    if (const auto inputs = record->value("inputs")) counts.insert(*inputs);
    const std::vector<std::string> remarks = remarks_on(*record);
    if (remarks.empty()) continue;
    units_by_remark[joined(remarks, "; ")].push_back(
        record->param("type") + " " + record->param("instruction") + (cards.size() > 1 ? " on " + card : ""));
  }
  if (!counts.empty())
    table.notes.push_back(
        formatted("mismatches: results that differ from the model's, among {}{:.3g} dot products each",
                  counts.size() > 1 ? "at least " : "", *counts.begin()));
  if (std::any_of(shown.begin(), shown.end(),
                  [](const Record* r) { return r->metric("sum_error") != nullptr; }))
    table.notes.emplace_back(
        "sum error: of 4,096 positive products; promoted: the same if the sum moves to a float after every "
        "128");
  for (const auto& [remark, units] : units_by_remark)
    table.notes.push_back(joined(units, ", ") + ": " + remark);
  return table;
}

}  // namespace assay

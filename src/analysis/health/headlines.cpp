#include "analysis/health/headlines.hpp"

#include <cctype>
#include <cmath>
#include <filesystem>
#include <utility>

#include "base/errors.hpp"
#include "base/streams.hpp"
#include "record/result_file.hpp"

namespace assay::analysis {

std::map<int, std::vector<HeadlineFigure>> headlines_by_device(const std::vector<Record>& records) {
  std::map<std::pair<int, Headline>, HeadlineFigure> best;
  for (const Record& record : records) {
    if (!record.headline || !record.device || record.sweep_point || record.status != Status::ok) continue;
    if (record.warning("slower_instruction") != nullptr) continue;  // its rate is not the card's
    const Headline& headline = *record.headline;
    const double value = record.value(headline.metric_name).value_or(0);
    if (!std::isfinite(value) || value <= 0) continue;
    const HeadlineFigure figure{headline, &record, record.metric(headline.metric_name)};
    HeadlineFigure& leader = best.try_emplace({*record.device, headline}, figure).first->second;
    if (value > leader.value()) leader = figure;
  }
  std::map<int, std::vector<HeadlineFigure>> headlines;
  for (const auto& [key, figure] : best) headlines[key.first].push_back(figure);
  return headlines;
}

std::vector<HeadlineFigure> headlines_of(const std::vector<Record>& records, int device) {
  return headlines_by_device(records)[device];
}

const Metric* reference_for(const HeadlineFigure& headline, const std::vector<Record>& reference) {
  const auto is_alike = [&](const Record& record, const char* detail) {
    const Metric* theirs = record.metric(detail);
    const Metric* own = headline.record->metric(detail);
    return theirs == nullptr || own == nullptr ? theirs == own : theirs->text() == own->text();
  };
  const std::string title = sorted_title(*headline.record);
  for (const auto& record : reference) {
    if (record.name == headline.record->name && sorted_title(record) == title &&
        record.value(headline.metric_name) > 0.0 && is_alike(record, "instruction") &&
        is_alike(record, "operands"))
      return record.metric(headline.metric_name);
  }
  return nullptr;
}

std::string reference_file_name(const std::string& card) {
  std::string name;
  bool after_gap = false;
  for (const unsigned char letter : card) {
    const bool is_gap = std::isalnum(letter) == 0;
    if (!is_gap && after_gap && !name.empty()) name += '-';
    if (!is_gap) name += static_cast<char>(std::tolower(letter));
    after_gap = is_gap;
  }
  return name + ".json";
}

std::vector<Record> reference_run(const DeviceInfo& device, const std::string& folder) {
  const std::filesystem::path path = std::filesystem::path(folder) / reference_file_name(device.name);
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return {};
  try {
    ResultFile file = read_result_file(path);
    const std::vector<DeviceInfo>& cards = file.context.devices;
    // A part of a card can have the whole card's name.
    if (cards.size() == 1 && cards.front().multiprocessors == device.multiprocessors)
      return std::move(file.records);
  } catch (const UsageError& error) {
    tell(std::string("warning: no reference run: ") + error.what());
  }
  return {};
}

}  // namespace assay::analysis

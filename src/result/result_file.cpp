#include "result/result_file.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "result/document.hpp"
#include "result/exit_code.hpp"
#include "result/json.hpp"
#include "result/json_text.hpp"
#include "result/text.hpp"

namespace assay {
namespace {

void sort_by_name(Params& params) {
  std::sort(params.begin(), params.end(), [](const Param& a, const Param& b) { return a.name < b.name; });
}

void put_in_order(Record& record) {
  static constexpr std::array<std::string_view, 9> first = {"time",      "time_low", "time_high",
                                                            "time_min",  "spread",   "sample_count",
                                                            "bandwidth", "flops",    "throughput"};
  const auto place = [](const Metric& metric) {
    return std::pair(std::find(first.begin(), first.end(), metric.name), std::string_view(metric.name));
  };
  std::sort(record.metrics.begin(), record.metrics.end(),
            [&](const Metric& a, const Metric& b) { return place(a) < place(b); });
  sort_by_name(record.params);
  sort_by_name(record.best);
}

// Takes each record out of the parser's hands when it ends, so that a large file is never held as a tree.
class RecordCollector {
 public:
  // Whether the parser is to keep what it has just parsed.
  bool take(int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth == 1 && event == Json::parse_event_t::key) in_records_ = parsed == "records";
    if (!in_records_ || depth != 2 || event != Json::parse_event_t::object_end) return true;
    try {
      if (fault_.empty()) records_.push_back(record_from(parsed));
    } catch (const std::exception& error) {
      fault_ = formatted("record {}: {}", records_.size() + 1, cause_of(error));
    }
    return false;
  }

  // A fault waits until now, since the file may prove to be of another format.
  std::vector<Record> finish(const Json& root) {
    if (!fault_.empty()) throw std::runtime_error(fault_);
    if (root.value("records", Json()) != Json::array())
      throw std::runtime_error("it has no 'records' that is a list of objects");
    return std::move(records_);
  }

 private:
  bool in_records_ = false;
  std::vector<Record> records_;
  std::string fault_;
};

void require_known_format(const Json& root) {
  if (root.value("format", Json()) != "assay")
    throw std::runtime_error(R"(it is not a result file: it has no "format": "assay")");
  const Json version = root.value("format_version", Json());
  if (!version.is_number() || version < 1) throw std::runtime_error("it has no valid 'format_version'");
  if (version > format_version) {
    throw std::runtime_error(formatted("it is of format {}, and Assay {} reads format {}: use a newer Assay",
                                       dump(version), assay_version(), format_version));
  }
}

template <class Read>
auto read_key(const Json& root, const char* key, Read read) {
  if (!root.contains(key)) throw std::runtime_error(formatted("it has no '{}'", key));
  try {
    return read(root.at(key));
  } catch (const std::exception& error) {
    throw std::runtime_error(formatted("'{}': {}", key, cause_of(error)));
  }
}

void require_distinct_devices(const Context& context) {
  std::set<int> indices;
  for (const auto& device : context.devices) {
    if (!indices.insert(device.index).second)
      throw std::runtime_error(formatted("two devices have the index {}", device.index));
  }
}

ResultFile parse(const std::string& text) {
  RecordCollector collector;
  const Json root = Json::parse(text, [&](int depth, Json::parse_event_t event, Json& parsed) {
    return collector.take(depth, event, parsed);
  });
  require_known_format(root);

  ResultFile file;
  file.complete = read_key(root, "complete", [](const Json& json) { return json.get<bool>(); });
  file.context = read_key(root, "context", context_from);
  require_distinct_devices(file.context);
  file.records = collector.finish(root);
  if (!root.value("health", Json()).is_null()) file.health = read_key(root, "health", health_from);
  const std::set<std::string> known = {"format",  "format_version", "complete",
                                       "context", "records",        "health"};
  for (const auto& [key, value] : root.get_ref<const Json::object_t&>()) {
    if (known.count(key) == 0) file.further_keys[key] = dump(value);
  }
  return file;
}

}  // namespace

ResultFile result_file_from(const std::string& document) {
  ResultFile file = parse(document);
  for (auto& record : file.records) put_in_order(record);
  return file;
}

ResultFile read_result_file(const std::string& path) {
  try {
    ResultFile file = result_file_from(read_json_text(path));
    file.path = path;
    if (file.health) std::for_each(file.health->readings.begin(), file.health->readings.end(), sort_by_name);
    return file;
  } catch (const std::exception& error) {
    throw UsageError(formatted("cannot read '{}': {}", path, cause_of(error)));
  }
}

void require_not_an_input(const std::string& output, const std::vector<std::string>& inputs) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(output, absent)) return;
  for (const auto& input : inputs) {
    if (std::filesystem::equivalent(output, input, absent))
      throw UsageError(formatted("the output '{}' would overwrite the input '{}'", output, input));
  }
}

std::string sorted_title(const Record& record) {
  Params params = record.params;
  sort_by_name(params);
  return params.empty() ? record.name : record.name + " " + to_string(params);
}

}  // namespace assay

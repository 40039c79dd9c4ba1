#include "report/google_benchmark.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/compare/comparison.hpp"
#include "base/errors.hpp"
#include "base/streams.hpp"
#include "base/text.hpp"
#include "record/json.hpp"
#include "table/tables.hpp"

namespace assay::report {
namespace {

struct Timed {
  const Record* record;
  const Context* context;
  const DeviceInfo* card;  // null for work on the host
};

std::vector<Timed> timed_records_in(const std::vector<ResultFile>& files) {
  std::vector<Timed> timed;
  for (const ResultFile& file : files) {
    std::map<std::optional<int>, const DeviceInfo*> cards;
    for (const DeviceInfo& card : file.context.devices) cards[card.index] = &card;
    for (const Record& record : file.records) {
      if (record.sweep_point) continue;
      // The format's own failed entry has a time of zero, which a history would draw as a speed-up.
      if (record.failed())
        tell(formatted("warning: {} is left out: {}: {}", record.title(), to_string(record.status),
                       record.message));
      // Nor can it say that other work delayed a time, which a history would draw as a regression.
      if (record.disturbed) tell(formatted("warning: {} is left out: disturbed", record.title()));
      const double time = record.value("time").value_or(0);
      if (record.status == Status::ok && !record.disturbed && std::isfinite(time) && time > 0)
        timed.push_back({&record, &file.context, cards[record.device]});
    }
  }
  if (timed.empty()) throw UsageError("no record has a time, and Google Benchmark's JSON holds only times");
  return timed;
}

// Times of different cards must not pass for repetitions of each other.
struct Cards {
  std::set<std::string> models;
  bool share_a_file = false;

  explicit Cards(const std::vector<Timed>& timed) {
    std::map<const Context*, const DeviceInfo*> first_cards;
    for (const auto& [record, context, card] : timed) {
      if (card == nullptr) continue;
      models.insert(card->name);
      if (first_cards.try_emplace(context, card).first->second != card) share_a_file = true;
    }
  }

  std::string suffix_of(const Timed& timed) const {
    if (timed.card == nullptr) return "";
    if (share_a_file) return "/card:" + analysis::name_of(*timed.card, *timed.context);
    return models.size() > 1 ? "/card:" + timed.card->name : "";
  }
};

std::string name_of(const Record& record) {
  std::string name = record.name;
  for (const Param& param : record.params) name += "/" + param.name + ":" + param.value.to_string();
  return name;
}

Json entry_of(const std::string& name, std::size_t family, const std::vector<const Record*>& repetitions,
              std::size_t index) {
  const Record& record = *repetitions[index];
  const double nanoseconds = 1e3 * record.value("time").value_or(0);
  Json entry = {{"name", name},
                {"family_index", family},
                {"per_family_instance_index", 0},
                {"run_name", name},
                {"run_type", "iteration"},
                {"repetitions", repetitions.size()},
                {"repetition_index", index},
                {"threads", 1},
                {"iterations", std::max<std::size_t>(record.samples.size(), 1)},
                {"real_time", nanoseconds},
                {"cpu_time", nanoseconds},  // readers need it, and some plot it in place of the other
                {"time_unit", "ns"}};
  const auto add_rate = [&](const char* key, const char* metric, double factor) {
    if (const double rate = record.value(metric).value_or(0); std::isnormal(rate)) entry[key] = factor * rate;
  };
  add_rate("bytes_per_second", "bandwidth", 1e9);
  add_rate("flops_per_second", "flops", 1e12);
  add_rate("items_per_second", "throughput", 1);
  entry["label"] = verdict_word(record);
  return entry;
}

Json context_of(const std::vector<ResultFile>& files, const Cards& cards) {
  const Context& first = files.front().context;
  const bool is_complete =
      std::all_of(files.begin(), files.end(), [](const auto& file) { return file.complete; });
  // The library's own further keys are all text, so these are too.
  Json context = {{"date", first.date},
                  {"host_name", first.host},
                  {"executable", first.command.empty() ? "" : first.command.front()},
                  {"assay_version", assay_version()},
                  {"assay_complete", is_complete ? "true" : "false"}};
  if (cards.models.size() == 1 && !cards.share_a_file) context["assay_card"] = *cards.models.begin();
  return context;
}

}  // namespace

std::string google_benchmark_json(const std::vector<ResultFile>& files) {
  const std::vector<Timed> timed = timed_records_in(files);
  const Cards cards(timed);
  std::vector<std::string> names;
  std::map<std::string, std::vector<const Record*>> repetitions;
  for (const Timed& one : timed) {
    const auto [entry, is_new] = repetitions.try_emplace(name_of(*one.record) + cards.suffix_of(one));
    if (is_new) names.push_back(entry->first);
    entry->second.push_back(one.record);
  }
  Json entries = Json::array();
  for (std::size_t family = 0; family < names.size(); ++family) {
    const std::vector<const Record*>& records = repetitions.at(names[family]);
    for (std::size_t i = 0; i < records.size(); ++i)
      entries.push_back(entry_of(names[family], family, records, i));
  }
  return dump({{"context", context_of(files, cards)}, {"benchmarks", entries}}, 2) + "\n";
}

}  // namespace assay::report

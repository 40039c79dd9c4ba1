#include "harness/pairing.hpp"

#include <algorithm>
#include <deque>
#include <numeric>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "measure/pipeline.hpp"
#include "measure/timing/paired.hpp"

namespace assay::harness {
namespace {

using detail::CaseContext;
using detail::CaseRun;
using detail::Measurement;
using measure::Measured;

// One run of a benchmark, and the point at which it pauses.
struct Entry {
  Params point;
  const std::function<void(Case&)>& benchmark;
  const Observer& observer;
};

// Measures the workloads, with the options as the benchmark has set them.
using Measurer = std::function<std::vector<Measured>(std::vector<measure::CheckedWorkload>, const Options&)>;

std::vector<Measured> run_nested(CaseContext& context, Measurement kind, const std::vector<Entry>& entries,
                                 const Measurer& measure_all) {
  std::deque<CaseRun> runs;
  std::vector<measure::CheckedWorkload> workloads;
  std::vector<Measured> results;
  const std::function<void()> enter = [&] {
    if (runs.size() == entries.size()) {
      results = measure_all(std::move(workloads), runs.front().options);
      for (std::size_t i = 0; i < runs.size(); ++i)
        runs[i].latest_microseconds = results[i].record.value("time").value_or(0);
      return;
    }
    const Entry& entry = entries[runs.size()];
    CaseRun& run = runs.emplace_back(context, entry.observer);
    run.pause_at(kind, entry.point, [&](measure::CheckedWorkload workload) {
      workloads.push_back(std::move(workload));
      enter();
    });
    Case c(run);
    entry.benchmark(c);
    if (results.empty())
      throw std::logic_error("the benchmark did not come to " + to_string(entry.point) +
                             " when it ran again");
  };
  enter();
  context.session.device().synchronize();
  for (std::size_t i = 0; i < runs.size(); ++i) {
    Record& record = results[i].record;
    record.params.insert(record.params.end(), entries[i].point.begin(), entries[i].point.end());
    record = runs[i].with_rates(record);
  }
  return results;
}

std::optional<measure::Speedup> speedup_over(const Measured& baseline, const Measured& variant) {
  const bool is_shared = !variant.outputs.empty() && variant.outputs == baseline.outputs;
  return measure::speedup_of(variant.rounds, baseline.rounds,
                             is_shared ? measure::Buffers::shared : measure::Buffers::may_differ);
}

// Adds the metric `name`, and its interval if there is one.
void add_speedup(Record& record, const std::string& name, const std::optional<measure::Speedup>& speedup) {
  if (!speedup) return;
  std::vector<Metric> metrics = {{name, speedup->median, ""}};
  if (const auto interval = speedup->interval)
    metrics.insert(metrics.end(), {{name + "_low", interval->low, ""}, {name + "_high", interval->high, ""}});
  measure::add_metrics(record, Metric::Role::statistic, metrics);
}

// A speed-up over a wrong baseline would mean nothing. Such a baseline has no rounds, so there is none.
void add_speedups(std::vector<Measured>& variants) {
  for (Measured& variant : variants) {
    Record& record = variant.record;
    if (record.metric("time") == nullptr) continue;
    const bool is_baseline = &record == &variants.front().record;
    measure::add_metrics(record, Metric::Role::statistic, {{"is_baseline", is_baseline, ""}});
    const measure::Speedup over_itself{1, {{1, 1}}};
    add_speedup(record, "speedup", is_baseline ? over_itself : speedup_over(variants.front(), variant));
  }
}

bool launch_alike(const Record& a, const Record& b) {
  const auto is_alike = [](const Kernel& x, const Kernel& y) {
    return std::tie(x.name, x.grid, x.block) == std::tie(y.name, y.grid, y.block);
  };
  return a.kernels.empty() || b.kernels.empty() ||
         std::equal(a.kernels.begin(), a.kernels.end(), b.kernels.begin(), b.kernels.end(), is_alike);
}

// Thrown if a leader is not what it was by itself, as when it relies on a global variable that the next sets.
struct Unpaired {
  std::string reason;
  bool was_wrong = false;
};

// Measures some points again, in turns if there are several.
std::vector<Measured> remeasure(CaseContext& context, const std::vector<Record>& points,
                                const std::function<void(Case&)>& benchmark, const Observer& observer) {
  std::vector<Entry> entries;
  entries.reserve(points.size());
  for (const Record& point : points)
    entries.push_back({point_of(point, context.subject.params), benchmark, observer});
  const auto measure_all = [&](std::vector<measure::CheckedWorkload> workloads, Options options) {
    if (points.size() > 1) options.sustained_seconds = 0;
    if (points.size() > 1) options.explain = false;
    return measure::measure_variants(context.session, std::move(workloads), context.subject, options,
                                     measure::in_rounds(options, options.max_seconds));
  };
  std::vector<Measured> results;
  try {
    results = run_nested(context, Measurement::tuning_point, entries, measure_all);
  } catch (const CaseRun::Skipped& skipped) {
    throw Unpaired{"it skipped: " + skipped.reason};
  } catch (const std::exception& error) {
    if (!context.session.device().usable()) throw;
    throw Unpaired{error.what()};
  }
  for (const Measured& result : results) {
    if (result.record.status == Status::wrong)
      throw Unpaired{summary_of(result.record, context.subject.params).message, true};
  }
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Record& again = results[i].record;
    if (again.failed()) throw Unpaired{summary_of(again, context.subject.params).message};
    if (!launch_alike(again, points[i]))
      throw Unpaired{to_string(entries[i].point) + " launched other kernels"};
  }
  return results;
}

// Returns the places of the leaders, fastest first.
std::vector<std::size_t> ranking_of(const std::vector<Measured>& leaders) {
  std::vector<double> speedups;
  for (const Measured& leader : leaders) {
    const auto speedup = speedup_over(leaders.front(), leader);
    speedups.push_back(speedup ? speedup->median : 0);
  }
  std::vector<std::size_t> places(leaders.size());
  std::iota(places.begin(), places.end(), 0);
  std::stable_sort(places.begin(), places.end(),
                   [&](std::size_t a, std::size_t b) { return speedups[a] > speedups[b]; });
  return places;
}

}  // namespace

std::vector<Record> measure_variants(CaseContext& context, const std::vector<Variant>& variants) {
  std::vector<Entry> entries;
  entries.reserve(variants.size());
  for (const Variant& variant : variants)
    entries.push_back({{{"variant", variant.name}}, variant.benchmark, variant.observer});
  const auto measure_all = [&](std::vector<measure::CheckedWorkload> workloads, const Options& options) {
    const double seconds = options.max_seconds * static_cast<double>(variants.size() - 1);
    std::vector<Measured> results =
        measure::measure_variants(context.session, std::move(workloads), context.subject, options,
                                  measure::in_rounds(options, seconds));
    add_speedups(results);
    return results;
  };
  std::vector<Record> records;
  for (Measured& result : run_nested(context, Measurement::variant, entries, measure_all))
    records.push_back(std::move(result.record));
  return records;
}

Record pair_leaders(CaseContext& context, const Tuning& tuning, const std::function<void(Case&)>& benchmark,
                    const Observer& observer) {
  Record best = tuning.leaders().front();
  std::optional<measure::Speedup> lead;
  try {
    if (tuning.leaders().size() > 1) {
      const std::vector<Measured> leaders = remeasure(context, tuning.leaders(), benchmark, observer);
      const std::vector<std::size_t> places = ranking_of(leaders);
      best = leaders[places[0]].record;
      lead = speedup_over(leaders[places[1]], leaders[places[0]]);
    }
    if (context.options.sustained_seconds > 0 || context.options.explain)
      best = remeasure(context, {best}, benchmark, observer).front().record;
  } catch (const Unpaired& unpaired) {
    best.undecided |= unpaired.was_wrong;
    best.warn("unpaired", formatted("the fastest points could not be measured again{}: {}",
                                    unpaired.was_wrong ? ", since one was wrong this time; set each point up "
                                                         "inside its call or a reset"
                                                       : "",
                                    unpaired.reason));
  }
  add_speedup(best, "lead", lead);
  return tuning.summary_with(best);
}

}  // namespace assay::harness

#include "measure/work.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "gpu/peaks.hpp"
#include "measure/timing/statistics.hpp"

namespace assay::measure {
namespace {

// Where no type was named, the slowest unit that could have done the arithmetic in the time stands in.
Work with_assumed_peak(Work work, double tflops, const Peaks& peaks) {
  for (const gpu::NamedPeak& peak : gpu::arithmetic_peaks(peaks)) {
    if (peak.tflops < std::max(tflops, peaks.f32) || peak.type == std::string("f64")) continue;
    work.peak = peak.tflops;
    work.peak_name = formatted("{} (assumed)", peak.type);
    break;
  }
  return work;
}

void add_rate(Record& record, Work work, double rate, const Peaks& peaks) {
  const bool is_arithmetic = work.metric == "flops";
  if (is_arithmetic && peaks.ceiling > 0 && rate > peaks.ceiling) {
    record.checked = false;
    record.undecided = true;
    record.warn("impossible_rate",
                formatted("{} {} is more than any unit of this card can do ({}), so the timed calls "
                          "skip their work or it is overcounted",
                          four_digits(rate), work.unit, four_digits(peaks.ceiling)));
    return;
  }
  if (work.assumes_a_peak) work = with_assumed_peak(work, rate, peaks);
  if (work.peak > 0 && rate > work.peak) {
    const bool is_bandwidth = work.metric == "bandwidth";
    record.warn("above_peak",
                formatted("{} {} is above the hardware's peak of {}: the work is overcounted{}",
                          four_digits(rate), work.unit, four_digits(work.peak),
                          is_bandwidth ? ", or the cache served it, so the bandwidth is left out" : ""));
    if (is_bandwidth) return;
  }
  Metric& metric = record.metrics.emplace_back(Metric{work.metric, rate, work.unit});
  metric.role = Metric::Role::rate;
  metric.better = Better::higher;
  if (work.peak <= 0) return;
  metric.of_peak = rate / work.peak;
  metric.peak = work.peak_name;
}

}  // namespace

double to_nanosecond(double microseconds) { return std::round(microseconds * 1e3) / 1e3; }

void add_metrics(Record& record, Metric::Role role, std::vector<Metric> metrics) {
  for (Metric& metric : metrics) {
    metric.role = role;
    record.metrics.push_back(std::move(metric));
  }
}

void add_timing(Record& record, const std::vector<double>& microseconds) {
  for (const double sample : microseconds) record.samples.push_back(to_nanosecond(sample));
  const Summary time = summarize(record.samples);
  add_metrics(record, Metric::Role::result, {{"time", to_nanosecond(time.median), "us"}});
  record.metrics.back().better = Better::lower;
  add_metrics(record, Metric::Role::statistic,
              {{"time_low", time.low, "us"},
               {"time_high", time.high, "us"},
               {"time_min", time.minimum, "us"},
               {"spread", 100 * time.spread, "%"},
               {"sample_count", record.samples.size(), ""}});
}

void add_rates(Record& record, const std::vector<Work>& work, const Peaks& peaks) {
  const double microseconds = record.value("time").value_or(0);
  for (const auto& done : work) {
    if (done.amount > 0 && microseconds > 0) add_rate(record, done, done.amount / microseconds * 1e6, peaks);
  }
}

}  // namespace assay::measure

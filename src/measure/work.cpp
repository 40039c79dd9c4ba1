#include "measure/work.hpp"

#include <cmath>

#include "measure/statistics.hpp"
#include "result/numbers.hpp"
#include "result/text.hpp"

namespace assay::measure {
namespace {

// No timer is finer, and the digits past it would double the size of a file.
double to_nanosecond(double microseconds) { return std::round(microseconds * 1e3) / 1e3; }

}  // namespace

void add_timing(Record& record, const std::vector<double>& microseconds) {
  for (const double sample : microseconds) record.samples.push_back(to_nanosecond(sample));
  const Summary time = summarize(record.samples);
  record.metrics.insert(record.metrics.end(), {{"time", to_nanosecond(time.median), "us"},
                                               {"time_low", time.low, "us"},
                                               {"time_high", time.high, "us"},
                                               {"time_min", time.minimum, "us"},
                                               {"spread", 100 * time.spread, "%"},
                                               {"sample_count", record.samples.size(), ""}});
}

void add_rates(Record& record, const std::vector<Work>& work) {
  const double microseconds = record.value("time").value_or(0);
  for (const auto& done : work) {
    if (done.amount <= 0 || microseconds <= 0) continue;
    const double rate = done.amount / microseconds * 1e6;
    record.metrics.push_back({done.metric, rate, done.unit});
    if (done.peak <= 0) continue;
    record.metrics.back().of_peak = rate / done.peak;
    if (rate > done.peak) {
      record.warnings.push_back(formatted(
          "{} {} is above the hardware's peak of {}: the work is overcounted{}", four_digits(rate), done.unit,
          four_digits(done.peak), done.unit == "GB/s" ? ", or the cache served it" : ""));
    }
  }
}

}  // namespace assay::measure

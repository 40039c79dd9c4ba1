#include "measure/explain/work_done.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "gpu/peaks.hpp"
#include "measure/explain/readings.hpp"

namespace assay::measure {
namespace {

constexpr double large_difference = 1.5;
// Code and constants come through DRAM too.
constexpr double negligible_bytes = 1 << 20;

std::map<std::string, double> operations_by_type(const Readings& r) {
  const auto of_cores = [&](const char* adds, const char* multiplies, const char* multiply_adds) {
    return r[adds] + r[multiplies] + 2 * r[multiply_adds];
  };
  const double f32 = of_cores(counter::f32_adds, counter::f32_multiplies, counter::f32_multiply_adds);
  // A 16-bit instruction works on a pair. The compiler also uses a few to load constants and to convert.
  const double f16 = 2 * of_cores(counter::f16_adds, counter::f16_multiplies, counter::f16_multiply_adds);
  const bool uses_halves = f16 > f32 && f16 > r[counter::lane_instructions] / 2;
  return {
      {"f64", of_cores(counter::f64_adds, counter::f64_multiplies, counter::f64_multiply_adds) +
                  r[counter::tensor_f64]},
      {"f32", f32},
      {"tf32", r[counter::tensor_tf32]},
      {"bf16", r[counter::tensor_bf16]},
      {"f16", (uses_halves ? f16 : 0) + std::max(r[counter::tensor_f16], r[counter::tensor_f16_to_f16] +
                                                                             r[counter::tensor_f16_to_f32])},
      {"fp8", r[counter::tensor_fp8] + r[counter::tensor_narrow_to_f32]},
      {"i8", r[counter::tensor_i8]},
      {"fp4", r[counter::tensor_fp4]}};
}

void place_on_roofline(KernelProfile& kernel, const Peaks& peaks) {
  const Readings r(kernel.counters);
  const double bytes = r.dram_read_bytes() + r.dram_write_bytes();
  std::map<std::string, double> operations = operations_by_type(r);
  double flops = 0;
  double most = 0;
  double peak = 0;
  kernel.math.clear();
  for (const auto& [type, tflops] : gpu::arithmetic_peaks(peaks)) {
    flops += operations[type];
    if (operations[type] <= most) continue;
    most = operations[type];
    peak = tflops;
    kernel.math = type;
  }
  kernel.bytes = bytes;
  kernel.flops = flops;
  const double least_microseconds = std::max(ratio(most / 1e6, peak), ratio(bytes / 1e3, peaks.bandwidth));
  if (least_microseconds > 0) kernel.of_roof = ratio(least_microseconds, kernel.microseconds);
}

std::optional<double> declared(const Record& record, const char* rate, double per_microsecond) {
  const Metric* metric = record.metric(rate);
  if (metric == nullptr || metric->role != Metric::Role::rate) return std::nullopt;
  return record.value(rate).value_or(0) * record.value("time").value_or(0) * per_microsecond;
}

void compare_bytes(Profile& profile, double measured, double stated, const Record& record,
                   const DeviceInfo& device) {
  if (measured > large_difference * stated + negligible_bytes) {
    profile.notes.push_back(
        {"more_bytes", formatted("DRAM moves {:.3g} times the declared bytes: they are moved more than "
                                 "once or in pieces, or the declaration is too low.",
                                 ratio(measured, stated))});
  }
  // What is written last stays in L2, and a hot cache or a copy engine hides more.
  const bool sees_all = record.cache == "cold" && profile.copy_microseconds == 0 && profile.bytes;
  if (sees_all && stated > large_difference * (measured + static_cast<double>(device.l2_bytes))) {
    profile.notes.push_back(
        {"fewer_bytes", formatted("DRAM moves only {:.0f}% of the declared bytes, so the bandwidth is "
                                  "not that of DRAM.",
                                  100 * ratio(measured, stated))});
  }
}

void compare_flops(Profile& profile, double measured, double stated) {
  if (measured > large_difference * stated) {
    profile.notes.push_back({"more_flops", formatted("The kernels do {:.3g} times the declared operations.",
                                                     ratio(measured, stated))});
  } else if (stated > large_difference * measured) {
    profile.notes.push_back(
        {"fewer_flops", formatted("The kernels do only {:.0f}% of the declared operations, counting "
                                  "floating-point adds and multiplies and those of tensor cores.",
                                  100 * ratio(measured, stated))});
  }
}

}  // namespace

void add_work_done(Profile& profile, const Record& record, const DeviceInfo& device) {
  profile.declared_bytes = declared(record, "bandwidth", 1e3);
  profile.declared_flops = declared(record, "flops", 1e6);
  double bytes = 0;
  double flops = 0;
  double counted = 0;
  double uncounted = 0;
  for (KernelProfile& kernel : profile.kernels) {
    (kernel.counters.empty() ? uncounted : counted) += kernel.microseconds;
    if (kernel.counters.empty()) continue;
    place_on_roofline(kernel, device.peaks);
    bytes += kernel.bytes.value_or(0);
    flops += kernel.flops.value_or(0);
  }
  if (counted <= 9 * uncounted) {
    const double by_the_driver =
        Readings(profile.utilization)["dram"] * device.peaks.bandwidth * 1e3 * profile.microseconds;
    if (profile.declared_bytes && !profile.activity.empty())
      compare_bytes(profile, by_the_driver, *profile.declared_bytes, record, device);
    return;
  }
  profile.bytes = bytes;
  profile.flops = flops;
  if (profile.declared_bytes) compare_bytes(profile, bytes, *profile.declared_bytes, record, device);
  const Metric* rate = record.metric("flops");
  if (profile.declared_flops && rate != nullptr && rate->peak != "i32")
    compare_flops(profile, flops, *profile.declared_flops);
}

}  // namespace assay::measure

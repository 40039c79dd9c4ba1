#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "gpu/peaks.hpp"
#include "report/html/parts.hpp"

namespace assay::report::html {
namespace {

constexpr double giga_per_tera = 1000;

bool has_both_rates(const Record& record) {
  return record.status == Status::ok && !record.sweep_point && record.value("flops") > 0.0 &&
         record.value("bandwidth") > 0.0;
}

Line roof_of(double bandwidth, double flops, const char* type, const Extent& intensities) {
  const double ridge = flops * giga_per_tera / bandwidth;
  Line roof{formatted("peaks: {} GB/s, {} TFLOP/s in {}", four_digits(bandwidth), four_digits(flops), type)};
  roof.stroke = Stroke::guide;
  for (const double intensity :
       {std::min(intensities.low, ridge / 2), ridge, std::max(intensities.high, ridge * 2)})
    roof.points.push_back({intensity, std::min(flops, intensity * bandwidth / giga_per_tera)});
  return roof;
}

}  // namespace

std::vector<Plot> roofline(const Selection& selection) {
  Plot plot{"Roofline", "Each case that counts both its operations and its bytes"};
  const auto groups =
      grouped(selection, [](const Record& record) { return has_both_rates(record) ? record.name : ""; });
  for (const auto& [name, group] : groups) {
    const bool has_own_colour = groups.size() <= most_styles || groups.place_of(name) + 1 < most_styles;
    const bool is_joined = has_plot(*group.front().record, PlotSpec::Type::roofline);
    const Line blank{has_own_colour ? name : "others", {}, {}, is_joined ? Stroke::line : Stroke::none};
    std::map<std::size_t, Line> lines;
    for (const auto& [owner, record] : group) {
      const double flops = record->value("flops").value_or(0);
      const double intensity = flops * giga_per_tera / record->value("bandwidth").value_or(1);
      const Metric& rate = *record->metric("flops");
      Line& line = lines.try_emplace(owner.index, blank).first->second;
      line.owner = owner;
      line.points.push_back({intensity, flops,
                             formatted("{}: {} at {} {}", record->title(), rate.text(),
                                       four_digits(intensity), rate.unit == "TOP/s" ? "OP/B" : "FLOP/B")});
    }
    for (const auto& [index, line] : lines) plot.lines.push_back(line);
  }
  if (plot.lines.empty()) return {};

  // Each card gets its FP32 roof, and those of its matrix units that some point needs.
  const double highest = plot.extent(&Point::y).high;
  std::set<std::tuple<double, double, std::string>> roofs;
  for (const DeviceResults* results : selection) {
    if (!results->device || results->device->peaks.bandwidth <= 0) continue;
    const Peaks& peaks = results->device->peaks;
    double below = 0;
    for (const auto& [type, tflops] : gpu::arithmetic_peaks(peaks)) {
      if (below >= highest || tflops <= below || tflops < peaks.f32 || type == std::string("f64")) continue;
      roofs.emplace(peaks.bandwidth, tflops, type);
      below = tflops;
    }
  }
  const Extent intensities = plot.extent(&Point::x);
  for (const auto& [bandwidth, flops, type] : roofs)
    plot.lines.push_back(roof_of(bandwidth, flops, type.c_str(), intensities));
  plot.x = axis_of(Scale::decimal, "arithmetic intensity, FLOP/B", plot.extent(&Point::x));
  plot.y = axis_of(Scale::decimal, "TFLOP/s (log scale)", plot.extent(&Point::y));
  return {plot};
}

}  // namespace assay::report::html

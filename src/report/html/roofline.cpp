#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "gpu/peaks.hpp"
#include "report/html/parts.hpp"
#include "table/tables.hpp"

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

Plot cases_of(const Selection& selection) {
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
  return plot;
}

bool is_on_roofline(const KernelProfile& kernel) {
  return kernel.flops > 0.0 && kernel.bytes > 0.0 && kernel.microseconds > 0;
}

// Also notes the types of the kernels' arithmetic.
Plot kernels_of(const Selection& selection, std::set<std::string>& types) {
  Plot plot{"Kernels on the roofline", "Their operations and DRAM traffic, as the counters saw them"};
  const auto groups = grouped(selection, [](const Record& record) {
    return record.profile && !record.sweep_point ? record.name : "";
  });
  for (const auto& [name, group] : groups) {
    const bool has_own_colour = groups.size() <= most_styles || groups.place_of(name) + 1 < most_styles;
    std::map<std::size_t, Line> lines;
    for (const auto& [owner, record] : group) {
      const Profile profile = record->profile.value_or(Profile());
      for (const KernelProfile& kernel : profile.kernels) {
        if (!is_on_roofline(kernel)) continue;
        const double tflops = kernel.flops.value_or(0) / kernel.microseconds / 1e6;
        const double intensity = kernel.flops.value_or(0) / kernel.bytes.value_or(1);
        const Line blank{has_own_colour ? name : "others", owner, {}, Stroke::none};
        lines.try_emplace(owner.index, blank)
            .first->second.points.push_back(
                {intensity, tflops,
                 formatted("{}, {}: {} TFLOP/s in {} at {} FLOP/B", record->title(),
                           short_kernel_name(kernel.kernel.name), four_digits(tflops), kernel.math,
                           four_digits(intensity))});
        types.insert(kernel.math);
      }
    }
    for (const auto& [index, line] : lines) plot.lines.push_back(line);
  }
  return plot;
}

// Each card gets its FP32 roof, the roofs of these types, and those of its matrix units that some point
// needs.
Plot with_roofs(Plot plot, const Selection& selection, const std::set<std::string>& types) {
  const double highest = plot.extent(&Point::y).high;
  std::set<std::tuple<double, double, std::string>> roofs;
  for (const DeviceResults* results : selection) {
    if (!results->device || results->device->peaks.bandwidth <= 0) continue;
    const Peaks& peaks = results->device->peaks;
    double below = 0;
    for (const auto& [type, tflops] : gpu::arithmetic_peaks(peaks)) {
      if (types.count(type) > 0 && tflops > 0) roofs.emplace(peaks.bandwidth, tflops, type);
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
  return plot;
}

}  // namespace

std::vector<Plot> roofline(const Selection& selection) {
  std::vector<Plot> plots;
  if (const Plot cases = cases_of(selection); !cases.lines.empty())
    plots.push_back(with_roofs(cases, selection, {}));
  std::set<std::string> types;
  if (const Plot kernels = kernels_of(selection, types); !kernels.lines.empty())
    plots.push_back(with_roofs(kernels, selection, types));
  return plots;
}

}  // namespace assay::report::html

#include <algorithm>
#include <set>

#include "report/html/parts.hpp"
#include "result/numbers.hpp"
#include "result/text.hpp"

namespace assay::report::html {
namespace {

constexpr double giga_per_tera = 1000;

bool has_both_rates(const Record& record) {
  return record.status == Status::ok && !record.sweep_point && record.value("flops") > 0.0 &&
         record.value("bandwidth") > 0.0;
}

Line roof_of(double bandwidth, double flops, const Extent& intensities) {
  const double ridge = flops * giga_per_tera / bandwidth;
  Line roof{formatted("peaks: {} GB/s, {} TFLOP/s in FP32", four_digits(bandwidth), four_digits(flops))};
  roof.stroke = Stroke::guide;
  for (const double intensity :
       {std::min(intensities.low, ridge / 2), ridge, std::max(intensities.high, ridge * 2)})
    roof.points.push_back({intensity, std::min(flops, intensity * bandwidth / giga_per_tera)});
  return roof;
}

}  // namespace

std::vector<Plot> roofline(const Cast& cast) {
  Plot plot{"Roofline", "Each case that counts both its operations and its bytes"};
  const auto groups =
      grouped(cast, [](const Record& record) { return has_both_rates(record) ? record.name : ""; });
  for (const auto& [name, group] : groups) {
    const bool has_own_colour = groups.size() <= most_styles || groups.place_of(name) + 1 < most_styles;
    const Line blank{
        has_own_colour ? name : "others", {}, {}, name == "ComputeShader" ? Stroke::line : Stroke::none};
    std::map<std::size_t, Line> lines;
    for (const auto& [owner, record] : group) {
      const double flops = record->value("flops").value_or(0);
      const double intensity = flops * giga_per_tera / record->value("bandwidth").value_or(1);
      Line& line = lines.try_emplace(owner.index, blank).first->second;
      line.owner = owner;
      line.points.push_back({intensity, flops,
                             formatted("{}: {} TFLOP/s at {} FLOP/B", record->title(), four_digits(flops),
                                       four_digits(intensity))});
    }
    for (const auto& [index, line] : lines) plot.lines.push_back(line);
  }
  if (plot.lines.empty()) return {};

  std::set<std::pair<double, double>> peaks;
  for (const Entrant* entrant : cast) {
    if (const auto& card = entrant->device; card && card->peaks.bandwidth > 0 && card->peaks.f32 > 0)
      peaks.emplace(card->peaks.bandwidth, card->peaks.f32);
  }
  const Extent intensities = plot.extent(&Point::x);
  for (const auto& [bandwidth, flops] : peaks) plot.lines.push_back(roof_of(bandwidth, flops, intensities));
  plot.x = axis_of(Scale::decimal, "arithmetic intensity, FLOP/B", plot.extent(&Point::x));
  plot.y = axis_of(Scale::decimal, "TFLOP/s (log scale)", plot.extent(&Point::y));
  return {plot};
}

}  // namespace assay::report::html

#include "cli/sections.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "report/streams.hpp"
#include "result/engine_metrics.hpp"
#include "result/numbers.hpp"
#include "result/text.hpp"

namespace assay::cli {
namespace {

// CUBench's two decimals, unless they would hide a small figure.
std::string figure(double value) {
  return value == 0 || std::abs(value) >= 0.1 ? formatted("{:.2f}", value) : four_digits(value);
}

Line line_of(const std::string& label, const Value& value, const std::string& unit = "") {
  const std::string text = value.type() == Value::Type::real ? figure(value.as<double>()) : value.to_string();
  const bool is_number = value.type() == Value::Type::real || value.type() == Value::Type::integer;
  return {label, unit.empty() ? text : text + " " + unit, is_number ? std::optional(value) : std::nullopt,
          unit};
}

// "array_size" is "Array size".
std::string label_for(std::string name) {
  if (name == "flops") return "Performance";
  std::replace(name.begin(), name.end(), '_', ' ');
  if (!name.empty()) name.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(name.front())));
  return name;
}

// "triangles" for the unit "triangles/s". Empty for any other kind of unit, and for one with a prefix.
std::string things_counted(const std::string& unit) {
  const std::size_t end = unit.find_first_not_of("abcdefghijklmnopqrstuvwxyz _-");
  return end != std::string::npos && unit.substr(end) == "/s" ? unit.substr(0, end) : "";
}

Line line_of(const Metric& metric, const Record& record) {
  const std::string things = things_counted(metric.unit);
  const auto shares_unit = [&](const Metric& other) {
    return &other != &metric && other.unit == metric.unit;
  };
  const auto value = record.value(metric.name);
  Line line =
      things.empty() || !value || std::any_of(record.metrics.begin(), record.metrics.end(), shares_unit)
          ? line_of(label_for(metric.name), metric.value, metric.unit)
          : line_of(label_for(things) + "/sec", *value / 1e6, "M");
  if (metric.of_peak) line.text += formatted(" ({:.1f}% of peak)", 100 * *metric.of_peak);
  return line;
}

std::vector<Line> lines_of(const Record& record) {
  if (record.status != Status::ok) return {{label_for(to_string(record.status)), record.message}};
  std::vector<Line> lines;
  if (const auto microseconds = record.value("time")) {
    lines.push_back(line_of("Time", *microseconds / 1e3, "ms"));
    if (const auto rate = record.value("frame_rate")) lines.back().text += " (" + figure(*rate) + " FPS)";
  }
  for (const auto& metric : record.metrics) {
    if (!is_engine_metric(metric.name) && metric.name != "frame_rate")
      lines.push_back(line_of(metric, record));
  }
  if (!record.best.empty()) lines.push_back({"Best at", to_string(record.best)});
  if (!record.checked) lines.push_back({"Checked", "no"});
  if (!record.warnings.empty()) lines.push_back({"Warning", joined(record.warnings, "; ")});
  return lines;
}

// " (f32, size=4096)": a word speaks for itself, and a number needs its name.
std::string case_suffix(const Params& params) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : params) {
    const bool is_word = value.type() == Value::Type::text;
    parts.push_back((is_word ? "" : name + "=") + value.to_string());
  }
  return parts.empty() ? "" : " (" + joined(parts, ", ") + ")";
}

Section opening_of(const Record& record, const suite::BenchmarkConfig& config) {
  Section section{record.name, record.device.value_or(0)};
  if (record.name == "Rasterisation") {
    section.lines = {line_of("Triangles", config.triangles),
                     {"Resolution", formatted("{}x{}", config.width, config.height)}};
  }
  return section;
}

}  // namespace

std::vector<Section> sections_of(const std::vector<Record>& records, const suite::BenchmarkConfig& config) {
  std::vector<Section> sections;
  for (const auto& record : records) {
    if (record.sweep_point) continue;
    if (sections.empty() || sections.back().name != record.name || sections.back().device != record.device)
      sections.push_back(opening_of(record, config));
    Section& section = sections.back();
    const bool has_failed = section.status != Status::ok && section.status != Status::skipped;
    if (!has_failed && record.status != Status::skipped) section.status = record.status;
    for (Line& line : lines_of(record)) {
      line.label += case_suffix(record.params);
      section.lines.push_back(line);
    }
  }
  return sections;
}

std::string text_of(const std::vector<Section>& sections) {
  const bool several_devices = std::any_of(sections.begin(), sections.end(), [&](const Section& section) {
    return section.device != sections.front().device;
  });
  std::string text;
  for (const auto& section : sections) {
    text += "=== " + section.name + " Benchmark ===\n";
    if (several_devices) text += formatted("Device: {}\n", section.device);
    for (const auto& line : section.lines) text += report::printable(line.label + ": " + line.text) + "\n";
    text += "\n";
  }
  return text;
}

}  // namespace assay::cli

#include "report/headlines.hpp"

#include <array>
#include <optional>
#include <string_view>

namespace assay::report {
namespace {

// A headline is the greatest value of a metric among a benchmark's records, or among those with one param.
struct Rule {
  const char* label;
  const char* benchmark;
  const char* metric;
  const char* param = nullptr;
  const char* value = nullptr;
  bool is_near_its_peak = false;
};

// clang-format off
constexpr std::array<Rule, 10> rules = {{
    {"DRAM read",    "MemoryBandwidth",    "bandwidth", "variant", "read", true},
    {"DRAM copy",    "MemoryBandwidth",    "bandwidth", "variant", "copy"},
    {"FP32",         "InstrThroughput",    "flops",     "type",    "f32",  true},
    {"FP64",         "InstrThroughput",    "flops",     "type",    "f64"},
    {"FP32 GEMM",    "MatrixOperations",   "flops",     "type",    "f32"},
    {"FP64 GEMM",    "MatrixOperations",   "flops",     "type",    "f64"},
    {"Tensor cores", "TensorCores",        "flops"},
    {"Tensor GEMM",  "MixedPrecisionGEMM", "flops"},
    {"PCIe",         "PCIeBandwidth",      "bandwidth", "copy",    "d2h"},
    {"DRAM latency", "MemoryLatency",      "latency"},
}};
// clang-format on

bool applies(const Rule& rule, const Record& record) {
  if (record.name != rule.benchmark || record.status != Status::ok || record.sweep_point) return false;
  if (rule.param == nullptr) return true;
  const Value* value = find(record.params, rule.param);
  return value != nullptr && value->to_string() == rule.value;
}

}  // namespace

std::vector<std::string> headline_labels() {
  std::vector<std::string> labels;
  labels.reserve(rules.size());
  for (const auto& rule : rules) labels.emplace_back(rule.label);
  return labels;
}

std::vector<Headline> headlines_of(const std::vector<Record>& records, int device) {
  std::vector<Headline> headlines;
  for (const auto& rule : rules) {
    const Record* best = nullptr;
    std::optional<double> greatest;
    for (const auto& record : records) {
      if (record.device != device || !applies(rule, record) || record.value(rule.metric) <= greatest)
        continue;
      best = &record;
      greatest = record.value(rule.metric);
    }
    if (best == nullptr) continue;
    const bool is_rate = std::string_view(rule.metric) != "latency";
    headlines.push_back({rule.label, best, best->metric(rule.metric), is_rate, rule.is_near_its_peak});
  }
  return headlines;
}

}  // namespace assay::report

// This is the only code that takes a meaning from a benchmark's name, a sentence or a command line.
#include "record/upgrade.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <set>
#include <string_view>

namespace assay {
namespace {

using Role = Metric::Role;

// A row of these tables is for one benchmark's cases that have the given params.
struct Cases {
  std::string_view benchmark;
  Params params;

  bool include(const Record& record) const { return record.name == benchmark && record.has_params(params); }
};

struct TimeDrift {
  Cases cases;
  double percent;
  const char* reason;
};

// Returns the drift that the suite declares for this record's time, or null. The first row that fits counts.
const TimeDrift* time_drift_of(const Record& record) {
  constexpr const char* launches = "the host's launches";
  constexpr const char* host_memory = "the host's memory management";
  constexpr const char* link = "other traffic on the host's link";
  constexpr const char* atomics = "atomics depend on the address";
  constexpr const char* tensor = "tensor work lowers the clock";
  constexpr const char* dram = "cards of one model differ in how they reach DRAM";
  constexpr const char* l2 = "cards differ in the distance to L2";
  static const std::vector<TimeDrift> drifts = {
      {{"AsyncExec"}, 85, link},
      {{"AtomicOps", {{"memory", "global"}}}, 35, atomics},
      {{"CacheThrashConf", {{"set", "64MiB"}}}, 7, "the share of the set that stays in L2"},
      {{"CacheThrashConf", {{"set", "1GiB"}, {"stride", "128"}}}, 6, dram},
      {{"CacheThrashConf", {{"set", "1GiB"}}}, 4, dram},
      {{"CooperativeGroups", {{"scope", "grid"}}}, 5, "the grid meets at one address"},
      {{"CUDAGraphOverhead"}, 80, launches},
      {{"DynamicParallelism"}, 80, launches},
      {{"FlatKernelEq"}, 80, launches},
      {{"GPUIdleContext", {{"variant", "wake"}}}, 450, "one launch from an idle host"},
      {{"GPUIdleContext"}, 80, launches},
      {{"Histogram", {{"variant", "global"}}}, 35, atomics},
      {{"ManagedOnDemand"}, 150, host_memory},
      {{"MatrixOperations", {{"type", "f64"}, {"variant", "naive"}}}, 5, dram},
      {{"MatrixOperations", {{"type", "f64"}, {"variant", "cublas"}}}, 5, tensor},
      {{"MemoryAllocOverhead"}, 150, host_memory},
      {{"MemoryLatency", {{"set", "512KiB"}}}, 4, l2},
      {{"MemoryLatency", {{"set", "4MiB"}}}, 4, l2},
      {{"MemoryLatency", {{"set", "16MiB"}}}, 4, l2},
      {{"MemoryLatency", {{"set", "32MiB"}}}, 8, dram},
      {{"MemoryLatency", {{"set", "64MiB"}}}, 8, dram},
      {{"MemoryLatency", {{"set", "256MiB"}}}, 8, dram},
      {{"MemoryLatency", {{"set", "1GiB"}}}, 8, dram},
      {{"MemoryTypes", {{"memory", "strided"}}}, 5, dram},
      {{"MixedPrecisionGEMM"}, 10, tensor},
      {{"NUMA_Bandwidth"}, 85, link},
      {{"NVLink_Bandwidth"}, 10, "the launch and the wait are timed on the host"},
      {{"P2PComm"}, 85, link},
      {{"PCIeBandwidth", {{"copy", "h2d_pageable"}}}, 150, host_memory},
      {{"PCIeBandwidth", {{"copy", "d2h_pageable"}}}, 150, host_memory},
      {{"PCIeBandwidth", {{"size", "small"}}}, 110, "the start of a copy"},
      {{"PCIeBandwidth"}, 85, link},
      {{"PersistentOccupancy", {{"kernel", "short"}}}, 11, "the gaps between short kernels"},
      {{"PowerEfficiency", {{"load", "tensor"}}}, 10, tensor},
      {{"Reduction", {{"variant", "cub"}}}, 4, dram},
      {{"Reduction", {{"variant", "rocprim"}}}, 4, dram},
      {{"RNG_Throughput", {{"generator", "philox"}, {"phase", "seed"}}}, 5, "a short kernel"},
      {{"SparseSpMV", {{"matrix", "banded"}, {"variant", "cusparse"}}}, 4, dram},
      {{"SparseSpMV", {{"matrix", "banded"}, {"variant", "rocsparse"}}}, 4, dram},
      {{"Stencil3D", {{"points", "7"}}}, 4, dram},
      {{"TensorCores"}, 10, tensor},
      {{"TextureCacheEff", {{"texture", "256MiB"}, {"order", "scattered"}}}, 14, dram}};
  const auto found = std::find_if(drifts.begin(), drifts.end(),
                                  [&](const TimeDrift& drift) { return drift.cases.include(record); });
  return found == drifts.end() ? nullptr : &*found;
}

struct GatedMetric {
  Cases cases;
  std::string_view name;
  Better better;
  std::optional<double> drift_percent = std::nullopt;  // with none, it moves as far as the time does
};

// Gives the metrics the directions and drifts that the suite declares.
void declare_metrics(Record& record) {
  static const std::vector<GatedMetric> gated = {
      {{"AsyncExec"}, "speedup", Better::higher, 40},
      {{"BVHEfficiency"}, "busy_lanes", Better::higher},
      {{"BVHEfficiency"}, "visits", Better::lower},
      {{"CooperativeGroups"}, "latency", Better::lower},
      {{"CUDAGraphOverhead"}, "per_kernel", Better::lower},
      {{"GPUIdleContext"}, "per_launch", Better::lower},
      {{"ILPAnalysis"}, "issue_interval", Better::lower},
      {{"ILPAnalysis"}, "latency", Better::lower},
      {{"MemoryAllocOverhead"}, "allocate", Better::lower, 300},
      {{"MemoryAllocOverhead"}, "free", Better::lower, 300},
      {{"MemoryLatency"}, "latency", Better::lower},
      {{"MemoryLatency"}, "load_time", Better::lower},
      {{"MultiDimConv"}, "roofline", Better::higher},
      {{"NVLink_Bandwidth"}, "links_up", Better::higher, 0},
      {{"NVLink_Bandwidth"}, "pairs", Better::higher, 0},
      {{"NVLink_Bandwidth"}, "worst", Better::higher},
      {{"OccupancyLimiting"}, "occupancy", Better::higher},
      {{"P2PComm", {{"measure", "bandwidth"}}}, "worst", Better::higher},
      {{"P2PComm", {{"measure", "latency"}}}, "worst", Better::lower},
      {{"PersistentOccupancy"}, "per_phase", Better::lower},
      {{"PowerEfficiency"}, "efficiency", Better::higher, 20},
      {{"PowerEfficiency"}, "idle_power", Better::lower, 15},
      {{"RegisterPressure"}, "occupancy", Better::higher},
      {{"RegisterPressure"}, "spilled", Better::lower},
      {{"SFU_Throughput"}, "error", Better::lower},
      {{"SFU_Throughput"}, "per_clock", Better::higher},
      {{"SMUtilisation"}, "slowest_sm", Better::higher},
      {{"SMUtilisation"}, "sustained", Better::higher},
      {{"ThreadDivergence"}, "cost", Better::lower}};
  const std::set<std::string_view> further_rates = {"fill_rate", "frame_rate", "launch_rate", "vertex_rate"};
  const TimeDrift* of_time = time_drift_of(record);
  const double drift = of_time != nullptr ? of_time->percent / 100 : 0;
  for (Metric& metric : record.metrics) {
    if (metric.name == "time" && of_time != nullptr) {
      metric.drift = drift;
      metric.drift_reason = of_time->reason;
    }
    if (further_rates.count(metric.name) > 0) {
      metric.role = Role::rate;
      metric.better = Better::higher;
    }
    for (const GatedMetric& row : gated) {
      if (row.name != metric.name || !row.cases.include(record)) continue;
      metric.role = Role::result;
      metric.better = row.better;
      const double with_the_time = row.better == Better::lower ? drift : drift / (1 + drift);
      metric.drift = row.drift_percent ? *row.drift_percent / 100 : with_the_time;
    }
  }
}

void declare_headline(Record& record) {
  static const std::vector<std::pair<Cases, Headline>> headlines = {
      {{"MemoryBandwidth", {{"variant", "read"}}}, {10, "DRAM read", "bandwidth", Subsystem::memory, true}},
      {{"MemoryBandwidth", {{"variant", "copy"}}}, {20, "DRAM copy", "bandwidth", Subsystem::memory}},
      {{"InstrThroughput", {{"type", "f32"}}}, {30, "FP32", "flops", Subsystem::cores, true}},
      {{"InstrThroughput", {{"type", "f64"}}}, {40, "FP64", "flops", Subsystem::cores}},
      {{"MatrixOperations", {{"type", "f32"}}}, {50, "FP32 GEMM", "flops", Subsystem::cores}},
      {{"MatrixOperations", {{"type", "f64"}}}, {60, "FP64 GEMM", "flops", Subsystem::cores}},
      {{"TensorCores"}, {70, "Tensor cores", "flops", Subsystem::tensor_cores, false, 0.85}},
      {{"MixedPrecisionGEMM"}, {80, "Tensor GEMM", "flops", Subsystem::tensor_cores, false, 0.85}},
      {{"PCIeBandwidth", {{"copy", "d2h"}}}, {90, "PCIe", "bandwidth", Subsystem::link, false, 0.7}},
      {{"MemoryLatency"}, {100, "DRAM latency", "latency", Subsystem::memory}}};
  for (const auto& [cases, headline] : headlines) {
    if (cases.include(record)) record.headline = headline;
  }
  static const std::set<std::string_view> of_condition = {"NVLink_Bandwidth", "P2PComm", "SMUtilisation",
                                                          "PowerEfficiency", "MemoryPatterns"};
  record.tests_condition = of_condition.count(record.name) > 0;
}

void declare_plots(Record& record) {
  using Type = PlotSpec::Type;
  static const std::vector<std::pair<Cases, PlotSpec>> plots = {
      {{"MemoryLatency"},
       {Type::working_set, "latency", "set", "Latency by working set", "Each load waits for the one before"}},
      {{"CacheThrashConf"},
       {Type::working_set, "bandwidth", "set", "Bandwidth by working set",
        "Useful bytes read, by the stride in bytes"}},
      {{"ComputeShader"}, {Type::roofline}},
      {{"SMUtilisation"}, {Type::heat_and_power}},
      {{"PowerEfficiency"}, {Type::heat_and_power}},
      {{"P2PComm", {{"measure", "bandwidth"}}}, {Type::pairs, "pair_bandwidth"}},
      {{"P2PComm", {{"measure", "latency"}}}, {Type::pairs, "pair_time"}},
      {{"NVLink_Bandwidth", {{"ways", 1}}}, {Type::pairs, "pair_bandwidth"}},
      {{"NVLink_Bandwidth", {{"ways", 2}}}, {Type::two_way_pairs, "pair_bandwidth"}}};
  for (const auto& [cases, plot] : plots) {
    if (cases.include(record)) record.plot = plot;
  }
  static const std::map<std::string, const char*> titles = {
      {"SMUtilisation seconds", "seconds"},
      {"SMUtilisation flops", "Rate under sustained load"},
      {"SMUtilisation clock", "Clock under sustained load"},
      {"SMUtilisation temperature", "Temperature under sustained load"},
      {"SMUtilisation power", "Power under sustained load"},
      {"SMUtilisation throttled", "Share of the time throttled"},
      {"SMUtilisation sm_share", "Each multiprocessor's share of the work"},
      {"PowerEfficiency seconds", "seconds"},
      {"PowerEfficiency power", "Power by kind of load"}};
  for (Series& series : record.series) {
    if (const auto title = titles.find(record.name + " " + series.name); title != titles.end())
      series.title = title->second;
    if (series.name == "sm_share") series.index = "multiprocessor";
    if (series.name == "throttled") series.full_scale = 100;
  }
}

// Gives a role to each metric that Assay itself names. The rest stay details.
void give_roles(Record& record) {
  const auto give = [&](Role role, Better better, std::initializer_list<std::string_view> names) {
    for (Metric& metric : record.metrics) {
      if (std::find(names.begin(), names.end(), metric.name) == names.end()) continue;
      metric.role = role;
      metric.better = better;
    }
  };
  give(Role::rate, Better::higher, {"bandwidth", "flops", "throughput"});
  if (record.kind == Kind::accuracy) {
    give(Role::result, Better::lower,
         {"max_error", "max_distance", "wrong_nan", "wrong_inf", "flushed", "wrong_zero_sign"});
    give(Role::statistic, Better::neither,
         {"inputs", "misrounded", "flushed_inputs", "over_bound", "undecided", "settled_by_mpfr"});
    return;
  }
  give(Role::result, Better::lower, {"time"});
  give(Role::statistic, Better::neither, {"time_low", "time_high", "time_min", "spread", "sample_count"});
  give(Role::condition, Better::neither, {"clock", "temperature", "power"});
  const double expected_drift = record.value("expected_drift").value_or(0);
  for (Metric& metric : record.metrics) {
    if (metric.name == "time" && expected_drift > 0 && std::isfinite(expected_drift))
      metric.drift = expected_drift / 100;
  }
}

std::string code_of(const std::string& warning) {
  constexpr std::pair<const char*, const char*> phrases[] = {
      {"is above the hardware's peak", "above_peak"},
      {"noisy: ", "noisy"},
      {"timed with events", "no_trace"},
      {"host delays", "unheld"},
      {"launched nothing", "empty_calls"},
      {"is set to persist", "pinned_cache"},
      {"the trace has no times", "unfinished_work"},
      {"so it proves nothing", "proves_nothing"},
      {"the clock was ", "clock"},
      {"the clock moved ", "clock"},
      {"batches are shorter", "short_batches"},
      {"no clock, temperature or throttling was read", "no_sensors"},
      {"the power sensor may not have settled", "unsettled_sensor"},
      {"the reference could not be settled", "undecided_inputs"},
      {"needs code built for sm_90a", "slower_instruction"}};
  if (warning.rfind("throttled: ", 0) == 0) {
    const bool by_design = warning.rfind("throttled: power_cap for ", 0) == 0 ||
                           warning.rfind("throttled: clock_setting for ", 0) == 0 ||
                           warning.rfind("throttled: clock_setting, power_cap for ", 0) == 0;
    return by_design ? "clock_limited" : "throttled";
  }
  for (const auto& [phrase, code] : phrases) {
    if (warning.find(phrase) != std::string::npos) return code;
  }
  return "other";
}

void give_codes(Record& record) {
  record.warning_codes.resize(record.warnings.size());
  for (std::size_t i = 0; i < record.warnings.size(); ++i) {
    if (record.warning_codes[i].empty()) record.warning_codes[i] = code_of(record.warnings[i]);
  }
}

// Older releases gave integer arithmetic in TFLOP/s.
void rename_integer_rate(Record& record) {
  const bool is_by_type =
      record.name == "InstrThroughput" || record.name == "TensorCores" || record.name == "MixedPrecisionGEMM";
  for (Metric& metric : record.metrics) {
    const std::string type = is_by_type ? record.param("type") : metric.peak;
    if (metric.unit == "TFLOP/s" && (type == "i8" || type == "i32")) metric.unit = "TOP/s";
  }
}

// Older files say that a record is of a lambda only by its name: "lambda@FILE:LINE" or "lambda@FILE:WORDS".
void recognise_lambda(Record& record) {
  constexpr std::string_view prefix = "lambda@";
  const std::size_t colon = record.name.find(':');
  if (!record.lambda_file.empty() || record.name.rfind(prefix, 0) != 0 || colon == std::string::npos) return;
  record.lambda_file = record.name.substr(prefix.size(), colon - prefix.size());
  record.named_by_line = record.name.find_first_not_of("0123456789", colon + 1) == std::string::npos;
}

std::string subcommand_in(const std::vector<std::string>& words) {
  return words.size() > 1 && words[1].rfind('-', 0) != 0 ? words[1] : "";
}

// Only a finished run of the suite has a verdict, or a merge, which may be of any program's runs.
bool is_of_the_suite(const ResultFile& file) {
  if (file.health) return !file.is_merged() || !file.health->readings.empty();
  const std::vector<std::string>& words = file.context.command;
  if (words.empty()) return false;
  const std::filesystem::path program = std::filesystem::path(words.front()).filename();
  if (program != "assay") return program == "cubench";
  return file.context.subcommand == "" || file.context.subcommand == "bench";
}

// A file in which any record has a declaration was written by a release that stores them all.
bool lacks_declarations(const ResultFile& file) {
  const auto has_any = [](const Record& record) {
    return record.headline || record.plot || record.tests_condition;
  };
  return (file.context.own_sizes.has_value() || file.is_merged()) &&
         std::none_of(file.records.begin(), file.records.end(), has_any);
}

bool notes_own_sizes(const ResultFile& file) {
  const auto says_so = [](const std::string& note) { return note.rfind("Rates are not judged", 0) == 0; };
  return file.health && std::any_of(file.health->notes.begin(), file.health->notes.end(), says_so);
}

// Older releases called a card healthy whenever nothing was found, and never looked at its NVLinks.
void supply_gaps(const Context& context, HealthReport& health) {
  std::set<std::string> judged;
  for (const Params& readings : health.readings) {
    if (const Value* device = find(readings, "device")) judged.insert(device->to_string());
  }
  for (const DeviceInfo& device : context.devices) {
    if (device.backend == host_backend) continue;
    if (judged.count(std::to_string(device.index)) == 0) {
      health.gaps.push_back({Gap::whole_card, device.index});
      continue;
    }
    const bool lacks_peaks = device.peaks.bandwidth == 0 || device.peaks.f32 == 0;
    for (const char* kind : {"memory_speed", "compute_speed"}) {
      if (lacks_peaks || context.own_sizes == true) health.gaps.push_back({kind, device.index, lacks_peaks});
    }
    health.gaps.push_back({"nvlink", device.index});
  }
}

// Older merged files have no `local_index`, but list each host's cards in their order.
void number_cards_by_host(std::vector<DeviceInfo>& devices) {
  if (std::any_of(devices.begin(), devices.end(), [](const auto& device) { return device.local_index != 0; }))
    return;
  std::map<std::string, int> counts;
  for (DeviceInfo& device : devices) {
    if (!device.host.empty() && device.backend != host_backend) device.local_index = counts[device.host]++;
  }
}

}  // namespace

void upgrade(ResultFile& file) {
  if (!file.context.subcommand) file.context.subcommand = subcommand_in(file.context.command);
  const bool has_old_verdict = file.health && file.health->gaps.empty() && !file.context.own_sizes;
  if (!file.context.own_sizes && is_of_the_suite(file)) file.context.own_sizes = notes_own_sizes(file);
  if (has_old_verdict && file.health) supply_gaps(file.context, *file.health);
  number_cards_by_host(file.context.devices);
  const bool needs_declarations = lacks_declarations(file);
  for (Record& record : file.records) {
    give_codes(record);
    recognise_lambda(record);
    rename_integer_rate(record);
    if (needs_declarations) {
      declare_headline(record);
      declare_plots(record);
    }
    const auto has_role = [](const Metric& metric) { return metric.role != Role::detail; };
    if (std::any_of(record.metrics.begin(), record.metrics.end(), has_role)) continue;
    give_roles(record);
    // A sweep with no bound once counted as checked.
    if (record.kind == Kind::accuracy && record.status == Status::ok && !record.bound) record.checked = false;
    if (file.context.own_sizes.has_value() && record.kind == Kind::speed) declare_metrics(record);
  }
}

}  // namespace assay

// What the writer and the reader of JSON share.
#pragma once

#include <nlohmann/json.hpp>

#include <cmath>
#include <type_traits>

#include "record/json.hpp"

namespace assay::json_keys {

// Each `fields` lists a struct's keys once, for both directions. The visitor's `always` writes a key whatever
// its value, and `if_set` leaves out an empty one. `as_a_rule` is always written, but a file may lack it.
template <class V>
void fields(V& v, Kernel& kernel) {
  v.always("name", kernel.name);
  v.always("grid", kernel.grid);
  v.always("block", kernel.block);
  v.always("registers", kernel.registers);
  v.always("shared_bytes", kernel.shared_bytes);
  v.always("local_bytes", kernel.local_bytes);
  v.if_set("occupancy", kernel.occupancy);
  v.always("launches", kernel.launches);
}

template <class V>
void fields(V& v, Cause& cause) {
  v.always("code", cause.code);
  v.if_set("kernel", cause.kernel);
  v.always("finding", cause.finding);
  v.as_a_rule("advice", cause.advice);
  v.if_set("gain", cause.gain);
  v.as_a_rule("evidence", cause.evidence);
}

template <class V>
void fields(V& v, Note& note) {
  v.always("code", note.code);
  v.always("text", note.text);
}

template <class V>
void fields(V& v, KernelProfile& profile) {
  fields(v, profile.kernel);
  v.always("time", profile.microseconds);
  v.as_a_rule("share", profile.share);
  v.if_set("waves", profile.waves);
  v.if_set("bytes", profile.bytes);
  v.if_set("flops", profile.flops);
  v.if_set("math", profile.math);
  v.if_set("of_roof", profile.of_roof);
  v.if_set("utilization", profile.utilization);
  v.if_set("counters", profile.counters);
}

template <class V>
void fields(V& v, Profile& profile) {
  v.as_a_rule("time", profile.microseconds);
  v.as_a_rule("gap_time", profile.gap_microseconds);
  v.as_a_rule("copy_time", profile.copy_microseconds);
  v.as_a_rule("empty_kernel_time", profile.empty_kernel_microseconds);
  v.if_set("hot_time", profile.hot_microseconds);
  v.as_a_rule("operations", profile.operations);
  v.if_set("bytes", profile.bytes);
  v.if_set("declared_bytes", profile.declared_bytes);
  v.if_set("flops", profile.flops);
  v.if_set("declared_flops", profile.declared_flops);
  v.if_set("utilization", profile.utilization);
  v.if_set("activity", profile.activity);
  v.if_set("notes", profile.notes);
  v.if_set("unseen", profile.unseen);
  v.if_set("kernels", profile.kernels);
}

// Lists a metric's optional keys. The reader and the writer handle its name, value and unit themselves.
template <class V>
void further_fields(V& v, Metric& metric) {
  v.if_set("of_peak", metric.of_peak);
  v.if_set("peak", metric.peak);
  v.if_set("role", metric.role);
  v.if_set("better", metric.better);
  v.if_set("drift", metric.drift);
  v.if_set("drift_reason", metric.drift_reason);
}

template <class V>
void fields(V& v, Series& series) {
  v.always("name", series.name);
  v.always("unit", series.unit);
  v.always("values", series.values);
  v.if_set("title", series.title);
  v.if_set("index", series.index);
  v.if_set("full_scale", series.full_scale);
}

template <class V>
void fields(V& v, Headline& headline) {
  v.always("label", headline.label);
  v.always("metric", headline.metric_name);
  v.as_a_rule("order", headline.order);
  v.as_a_rule("subsystem", headline.subsystem);
  v.if_set("near_peak", headline.is_near_its_peak);
  v.as_a_rule("least_share", headline.least_share);
}

template <class V>
void fields(V& v, PlotSpec& plot) {
  v.always("type", plot.type);
  v.if_set("metric", plot.metric);
  v.if_set("axis", plot.axis);
  v.if_set("title", plot.title);
  v.if_set("note", plot.note);
}

template <class V>
void fields(V& v, Example& example) {
  v.always("class", example.error_class);
  v.always("input", example.input);
  v.always("got", example.got);
  v.always("expected", example.expected);
  v.if_set("exact", example.exact);
  v.if_set("error", example.error);
  v.if_set("distance", example.distance);
}

template <class V>
void fields(V& v, DistanceCount& bucket) {
  v.always("from", bucket.from);
  v.always("to", bucket.to);
  v.always("count", bucket.count);
}

template <class V>
void fields(V& v, Bound& bound) {
  v.always("source", bound.source);
  v.always("metric", bound.metric);
  v.always("ulps", bound.ulps);
  v.if_set("text", bound.text);
}

template <class V>
void fields(V& v, Shard& shard) {
  v.always("index", shard.index);
  v.always("count", shard.count);
  v.always("findings", shard.findings);
}

template <class V>
void fields(V& v, Record& record) {
  v.always("kind", record.kind);
  v.always("name", record.name);
  v.if_set("lambda_file", record.lambda_file);
  v.if_set("named_by_line", record.named_by_line);
  v.as_a_rule("params", record.params);
  v.if_set("device", record.device);
  v.always("status", record.status);
  v.if_set("message", record.message);
  v.as_a_rule("checked", record.checked);
  v.if_set("undecided", record.undecided);
  v.if_set("disturbed", record.disturbed);
  v.as_a_rule("warnings", record.warnings);
  v.if_set("warning_codes", record.warning_codes);
  v.if_set("headline", record.headline);
  v.if_set("plot", record.plot);
  v.if_set("tests_condition", record.tests_condition);
  v.if_set("timer", record.timer);
  v.if_set("cache", record.cache);
  v.if_set("sweep_point", record.sweep_point);
  v.if_set("best", record.best);
  v.if_set("coverage", record.coverage);
  v.if_set("platform", record.platform);
  v.if_set("provider_version", record.provider_version);
  v.if_set("code_digest", record.code_digest);
  v.if_set("bound", record.bound);
  v.if_set("digest", record.digest);
  v.as_a_rule("metrics", record.metrics);
  v.if_set("throttle_reasons", record.throttle_reasons);
  v.if_set("kernels", record.kernels);
  v.if_set("causes", record.causes);
  v.if_set("profile", record.profile);
  v.if_set("series", record.series);
  v.if_set("samples", record.samples);
  v.if_set("worst", record.worst);
  v.if_set("histogram", record.histogram);
  v.if_set("by_binade", record.by_binade);
  v.if_set("failures", record.failures);
  v.if_set("shard", record.shard);
}

template <class V>
void fields(V& v, Peaks& peaks) {
  v.if_set("bandwidth", peaks.bandwidth);
  v.if_set("f16", peaks.f16);
  v.if_set("bf16", peaks.bf16);
  v.if_set("f32", peaks.f32);
  v.if_set("f64", peaks.f64);
  v.if_set("i32", peaks.i32);
  v.if_set("matrix_f64", peaks.matrix_f64);
  v.if_set("matrix_tf32", peaks.matrix_tf32);
  v.if_set("matrix_f16", peaks.matrix_f16);
  v.if_set("matrix_bf16", peaks.matrix_bf16);
  v.if_set("matrix_fp8", peaks.matrix_fp8);
  v.if_set("matrix_i8", peaks.matrix_i8);
  v.if_set("matrix_fp4", peaks.matrix_fp4);
  v.if_set("ceiling", peaks.ceiling);
}

template <class V>
void fields(V& v, DeviceInfo& device) {
  v.always("index", device.index);
  v.always("name", device.name);
  v.if_set("host", device.host);
  v.if_set("local_index", device.local_index);
  v.if_set("uuid", device.uuid);
  v.if_set("driver", device.driver);
  v.if_set("runtime", device.runtime);
  v.if_set("backend", device.backend);
  v.if_set("architecture", device.architecture);
  v.if_set("pci_bus_id", device.pci_bus_id);
  v.if_set("multiprocessors", device.multiprocessors);
  v.if_set("warp_size", device.warp_size);
  v.if_set("max_threads_per_block", device.max_threads_per_block);
  v.if_set("max_threads_per_multiprocessor", device.max_threads_per_multiprocessor);
  v.if_set("memory_bytes", device.memory_bytes);
  v.if_set("l2_bytes", device.l2_bytes);
  v.if_set("clock_mhz", device.clock_mhz);
  v.if_set("memory_clock_mhz", device.memory_clock_mhz);
  v.as_a_rule("peaks", device.peaks);
}

template <class V>
void fields(V& v, Rank& rank) {
  v.always("rank", rank.rank);
  v.always("size", rank.size);
  v.as_a_rule("local_rank", rank.local_rank);
  v.if_set("launcher", rank.launcher);
  v.if_set("job", rank.job);
}

template <class V>
void fields(V& v, Context& context) {
  v.as_a_rule("assay_version", context.assay_version);
  v.if_set("commit", context.commit);
  v.as_a_rule("date", context.date);
  v.as_a_rule("command", context.command);
  v.if_set("subcommand", context.subcommand);
  v.as_a_rule("host", context.host);
  v.as_a_rule("devices", context.devices);
  v.if_set("launch", context.rank);
  v.if_set("own_sizes", context.own_sizes);
}

template <class V>
void fields(V& v, Finding& finding) {
  v.always("kind", finding.kind);
  v.if_set("device", finding.device);
  v.always("message", finding.message);
  v.if_set("of_fleet", finding.of_fleet);
  v.if_set("action", finding.action);
  v.if_set("host", finding.host);
  v.if_set("waiver", finding.waiver);
}

template <class V>
void fields(V& v, Gap& gap) {
  v.always("kind", gap.kind);
  v.if_set("device", gap.device);
  v.if_set("undecided", gap.undecided);
}

template <class V>
void fields(V& v, HealthReport& health) {
  // These two follow from the rest, so what a reader assigns to them is dropped.
  // NOLINTBEGIN(misc-const-correctness)
  bool healthy = health.verdict() == HealthVerdict::healthy;
  std::string verdict = to_string(health.verdict());
  // NOLINTEND(misc-const-correctness)
  v.as_a_rule("healthy", healthy);
  v.as_a_rule("verdict", verdict);
  v.always("findings", health.findings);
  v.if_set("waived", health.waived);
  v.as_a_rule("not_judged", health.gaps);
  v.as_a_rule("notes", health.notes);
  v.as_a_rule("readings", health.readings);
}

// Whether a struct has `further_keys`. Unknown keys in a struct without it go to the nearest enclosing one
// that has.
template <class T, class = void>
inline constexpr bool keeps_further_keys = false;
template <class T>
inline constexpr bool keeps_further_keys<T, std::void_t<decltype(T::further_keys)>> = true;

// JSON has no number for an infinity or a NaN, so they go as text.
inline Json json_of_real(double real) {
  if (std::isfinite(real)) return real;
  if (std::isnan(real)) return "nan";
  return real > 0 ? "inf" : "-inf";
}

}  // namespace assay::json_keys

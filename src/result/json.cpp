#include "result/json.hpp"

#include <nlohmann/json.hpp>

#include <cmath>
#include <stdexcept>
#include <type_traits>

namespace assay {
namespace {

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
void fields(V& v, Series& series) {
  v.always("name", series.name);
  v.always("unit", series.unit);
  v.always("values", series.values);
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
  v.as_a_rule("params", record.params);
  v.if_set("device", record.device);
  v.always("status", record.status);
  v.if_set("message", record.message);
  v.as_a_rule("checked", record.checked);
  v.as_a_rule("warnings", record.warnings);
  v.if_set("timer", record.timer);
  v.if_set("cache", record.cache);
  v.if_set("sweep_point", record.sweep_point);
  v.if_set("best", record.best);
  v.if_set("coverage", record.coverage);
  v.if_set("platform", record.platform);
  v.if_set("provider_version", record.provider_version);
  v.if_set("bound", record.bound);
  v.if_set("digest", record.digest);
  v.as_a_rule("metrics", record.metrics);
  v.if_set("throttle_reasons", record.throttle_reasons);
  v.if_set("kernels", record.kernels);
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
}

template <class V>
void fields(V& v, DeviceInfo& device) {
  v.always("index", device.index);
  v.always("name", device.name);
  v.if_set("host", device.host);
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
  v.as_a_rule("host", context.host);
  v.as_a_rule("devices", context.devices);
  v.if_set("launch", context.rank);
}

template <class V>
void fields(V& v, Finding& finding) {
  v.always("kind", finding.kind);
  v.if_set("device", finding.device);
  v.always("message", finding.message);
  v.if_set("of_fleet", finding.of_fleet);
}

template <class V>
void fields(V& v, HealthReport& health) {
  bool healthy = health.findings.empty();  // NOLINT(misc-const-correctness): a reader assigns to it
  v.as_a_rule("healthy", healthy);
  v.always("findings", health.findings);
  v.as_a_rule("notes", health.notes);
  v.as_a_rule("readings", health.readings);
}

// JSON has no number for an infinity or a NaN, so they go as text.
Json json_of_real(double real) {
  if (std::isfinite(real)) return real;
  if (std::isnan(real)) return "nan";
  return real > 0 ? "inf" : "-inf";
}

std::optional<double> non_finite_from(const Json& json) {
  if (!json.is_string()) return std::nullopt;
  for (const double real : {HUGE_VAL, -HUGE_VAL, std::nan("")}) {
    if (json == json_of_real(real)) return real;
  }
  return std::nullopt;
}

// An object that outgrows its room copies all that is in it.
Json object_for(std::size_t members) {
  Json object = Json::object();
  object.get_ref<Json::object_t&>().reserve(members);
  return object;
}

class Writer {
 public:
  template <class T>
  static Json write(const T& value) {
    if constexpr (std::is_same_v<T, double>) {
      return json_of_real(value);
    } else if constexpr (std::is_integral_v<T> || std::is_same_v<T, std::string> ||
                         std::is_same_v<T, std::array<int, 3>>) {
      return value;
    } else if constexpr (std::is_enum_v<T>) {
      return to_string(value);
    } else {
      Writer writer;
      writer.object_ = object_for(std::is_same_v<T, Record> ? 32 : 8);
      fields(writer, const_cast<T&>(value));
      return std::move(writer.object_);
    }
  }
  template <class T>
  static Json write(const std::vector<T>& values) {
    Json array = Json::array();
    for (const auto& value : values) array.push_back(write(value));
    return array;
  }
  // A record has hundreds of these, so they go without keys.
  static Json write(const BinadeError& binade) {
    return {binade.negative ? -1 : 1, binade.exponent, write(binade.max_error)};
  }
  static Json write(const Params& params) { return json_of(params); }
  static Json write(const std::vector<Metric>& metrics) {
    Json object = object_for(metrics.size());
    for (const auto& metric : metrics) {
      Json& entry = object[metric.name] = object_for(4);
      entry["raw"] = metric.text();
      entry["value"] = json_of(metric.value);
      entry["unit"] = metric.unit;
      if (metric.of_peak) entry["of_peak"] = write(*metric.of_peak);
    }
    return object;
  }

  template <class T>
  void always(const char* key, const T& value) {
    object_[key] = write(value);
  }
  template <class T>
  void as_a_rule(const char* key, const T& value) {
    always(key, value);
  }
  template <class T>
  void if_set(const char* key, const T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      if (value != T{}) always(key, value);
    } else {
      if (!value.empty()) always(key, value);
    }
  }
  template <class T>
  void if_set(const char* key, const std::optional<T>& value) {
    if (value) always(key, *value);
  }

 private:
  Json object_;
};

Value value_from(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_unsigned()) return json.get<std::uint64_t>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  return json.get<std::string>();
}

// A parameter's "inf" may be a word; that of anything measured is a number.
Value measurement_from(const Json& json) {
  const auto real = non_finite_from(json);
  return real ? Value(*real) : value_from(json);
}

[[noreturn]] void throw_in(const char* key, const std::exception& error) {
  throw std::invalid_argument("'" + std::string(key) + "': " + cause_of(error));
}

const Json::object_t& members_of(const Json& json) {
  if (!json.is_object())
    throw std::invalid_argument(std::string("expected an object, not ") + json.type_name());
  return json.get_ref<const Json::object_t&>();
}

const Json::array_t& entries_of(const Json& json) {
  if (!json.is_array()) throw std::invalid_argument(std::string("expected a list, not ") + json.type_name());
  return json.get_ref<const Json::array_t&>();
}

void require_one_of(int index, int count) {
  if (index < 0 || index >= count)
    throw std::invalid_argument("there is no number " + std::to_string(index) + " of " +
                                std::to_string(count) + ", counted from 0");
}

class Reader {
 public:
  template <class T>
  static void read(const Json& json, T& value) {
    if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, std::string> ||
                  std::is_same_v<T, std::array<int, 3>>) {
      json.get_to(value);
    } else if constexpr (std::is_arithmetic_v<T>) {
      // The parser's own conversions would take 0.5, -1 or true for a count.
      if (json.is_boolean()) throw std::invalid_argument(dump(json) + " is not a number");
      value = measurement_from(json).as<T>();
    } else {
      Reader reader(json);
      fields(reader, value);
      if constexpr (std::is_same_v<T, Rank>) require_one_of(value.rank, value.size);
      if constexpr (std::is_same_v<T, Shard>) require_one_of(value.index, value.count);
    }
  }
  template <class T>
  static void read(const Json& json, std::vector<T>& values) {
    values.reserve(entries_of(json).size());
    for (const auto& entry : entries_of(json)) read(entry, values.emplace_back());
  }
  template <class T>
  static void read(const Json& json, std::optional<T>& value) {
    read(json, value.emplace());
  }
  static void read(const Json& json, Kind& kind) { kind = named(json, Kind::accuracy); }
  static void read(const Json& json, Status& status) { status = named(json, Status::timeout); }
  static void read(const Json& json, BinadeError& binade) {
    binade.negative = value_from(json.at(0)).as<int>() < 0;
    read(json.at(1), binade.exponent);
    read(json.at(2), binade.max_error);
  }
  static void read(const Json& json, Params& params) { params = params_from(json); }
  static void read(const Json& json, std::vector<Metric>& metrics) {
    metrics.reserve(members_of(json).size());
    for (const auto& [name, entry] : members_of(json)) {
      metrics.push_back({name, measurement_from(entry.at("value")), entry.at("unit").get<std::string>()});
      Reader(entry).if_set("of_peak", metrics.back().of_peak);
    }
  }

  template <class T>
  void always(const char* key, T& value) {
    const Json& entry = object_.at(key);
    try {
      read(entry, value);
    } catch (const std::exception& error) {
      throw_in(key, error);
    }
  }
  template <class T>
  void as_a_rule(const char* key, T& value) {
    if_set(key, value);
  }
  template <class T>
  void if_set(const char* key, T& value) {
    const auto entry = object_.find(key);
    if (entry != object_.end() && !entry->is_null()) always(key, value);
  }

 private:
  explicit Reader(const Json& object) : object_(object) { members_of(object); }

  template <class Enum>
  static Enum named(const Json& json, Enum last) {
    for (int i = 0; i <= static_cast<int>(last); ++i) {
      if (json == to_string(static_cast<Enum>(i))) return static_cast<Enum>(i);
    }
    throw std::invalid_argument("unknown kind or status " + dump(json));
  }

  const Json& object_;
};

template <class T>
T parsed(const Json& json) {
  T value;
  Reader::read(json, value);
  return value;
}

}  // namespace

Json json_of(const Value& value) {
  if (value.type() == Value::Type::boolean) return value.as<bool>();
  if (value.type() == Value::Type::integer)
    return value.as<double>() < 0 ? Json(value.as<std::int64_t>()) : Json(value.as<std::uint64_t>());
  if (value.type() == Value::Type::real) return json_of_real(value.as<double>());
  return value.to_string();
}

Json json_of(const Params& params) {
  Json object = Json::object();
  for (const auto& param : params) object[param.name] = json_of(param.value);
  return object;
}

Json json_of(const Record& record) { return Writer::write(record); }
Json json_of(const DeviceInfo& device) { return Writer::write(device); }
Json json_of(const Rank& rank) { return Writer::write(rank); }
Json json_of(const Context& context) { return Writer::write(context); }
Json json_of(const HealthReport& health) { return Writer::write(health); }

Params params_from(const Json& json) {
  Params params;
  for (const auto& [name, value] : members_of(json)) params.push_back({name, value_from(value)});
  return params;
}

Record record_from(const Json& json) { return parsed<Record>(json); }
DeviceInfo device_from(const Json& json) { return parsed<DeviceInfo>(json); }
Rank rank_from(const Json& json) { return parsed<Rank>(json); }
Context context_from(const Json& json) { return parsed<Context>(json); }
HealthReport health_from(const Json& json) { return parsed<HealthReport>(json); }

std::string cause_of(const std::exception& error) {
  constexpr std::size_t most_bytes = 240;
  std::string cause = error.what();
  if (cause.rfind("[json.exception", 0) == 0) cause.erase(0, cause.find("] ") + 2);
  return cause.size() > most_bytes ? cause.substr(0, most_bytes) + "..." : cause;
}

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string to_json(const Record& record) { return dump(json_of(record)); }
std::string to_json(const HealthReport& health) { return dump(json_of(health)); }

}  // namespace assay

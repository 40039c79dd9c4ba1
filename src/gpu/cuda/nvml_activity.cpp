// How busy each unit is, from NVML's GPU performance monitoring (GPM).
#include <array>
#include <memory>
#include <type_traits>

#include "gpu/counters.hpp"
#include "gpu/cuda/nvml.hpp"

namespace assay::gpu {

#ifdef NVML_GPM_METRICS_GET_VERSION
namespace {

// A sample can be this old, so the load runs that long before the first one. Closer samples may be the same.
constexpr double lag_seconds = 0.21;

struct Source {
  const char* name;
  nvmlGpmMetricId_t id;
};

constexpr std::array<Source, 7> sources = {{{"gpu", NVML_GPM_METRIC_GRAPHICS_UTIL},
                                            {"dram", NVML_GPM_METRIC_DRAM_BW_UTIL},
                                            {"tensor", NVML_GPM_METRIC_ANY_TENSOR_UTIL},
                                            {"fp64", NVML_GPM_METRIC_FP64_UTIL},
                                            {"fp32", NVML_GPM_METRIC_FP32_UTIL},
                                            {"fp16", NVML_GPM_METRIC_FP16_UTIL},
                                            {"integer", NVML_GPM_METRIC_INTEGER_UTIL}}};

void require(nvmlReturn_t status) {
  if (status == NVML_SUCCESS) return;
  if (status == NVML_ERROR_NO_PERMISSION) throw Unavailable("the driver does not permit GPM to this user");
  throw Unavailable("NVML's GPM does not answer here, and it needs a whole Hopper card or a later one");
}

// Samples the driver's running totals.
std::shared_ptr<std::remove_pointer_t<nvmlGpmSample_t>> take_sample(const os::Library& nvml,
                                                                    nvmlDevice_t card) {
  nvmlGpmSample_t sample = nullptr;
  require(NVML_CALL(nvmlGpmSampleAlloc, &sample));
  std::shared_ptr<std::remove_pointer_t<nvmlGpmSample_t>> owned(
      sample, [nvml](nvmlGpmSample_t done) { NVML_CALL(nvmlGpmSampleFree, done); });
  require(NVML_CALL(nvmlGpmSampleGet, card, sample));
  return owned;
}

}  // namespace

Params read_activity(const DeviceInfo& device, const std::function<void(double seconds)>& load) {
  const os::Library nvml = open_nvml();
  nvmlDevice_t card = find_card(nvml, device);
  take_sample(nvml, card);  // fails at once if there is no GPM, and starts it otherwise
  load(lag_seconds);
  const auto before = take_sample(nvml, card);
  load(lag_seconds);
  const auto after = take_sample(nvml, card);
  nvmlGpmMetricsGet_t query{};
  query.version = NVML_GPM_METRICS_GET_VERSION;
  query.sample1 = before.get();
  query.sample2 = after.get();
  for (const Source& source : sources) query.metrics[query.numMetrics++].metricId = source.id;
  require(NVML_CALL(nvmlGpmMetricsGet, &query));
  Params activity;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (query.metrics[i].nvmlReturn == NVML_SUCCESS)
      activity.push_back({sources[i].name, query.metrics[i].value / 100});
  }
  return activity;
}
#else
Params read_activity(const DeviceInfo& /*device*/, const std::function<void(double)>& /*load*/) {
  throw Unavailable("Assay was built with an nvml.h that has no GPM");
}
#endif

}  // namespace assay::gpu

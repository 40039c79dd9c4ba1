// The hardware's counters, from CUPTI's range profiler.
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_result.h>
#include <cupti_target.h>

#include <cmath>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "base/text.hpp"
#include "gpu/counters.hpp"
#include "gpu/cuda/cupti.hpp"
#include "gpu/runtime/driver.hpp"

// Calls a function of CUPTI with its struct of parameters `p`, which the statement sets, and returns the
// struct.
#define PROFILER_CALL(function, Parameters, ...)                \
  [&] {                                                         \
    Parameters p{};                                             \
    p.structSize = Parameters##_STRUCT_SIZE;                    \
    __VA_ARGS__;                                                \
    require(ASSAY_REQUIRE(library(), function)(&p), #function); \
    return p;                                                   \
  }()

namespace assay::gpu {
namespace {

constexpr int most_passes = 64;

const os::Library& library() {
  static const os::Library loaded = open_cupti();
  return loaded;
}

void require(CUptiResult result, const char* function) {
  if (result == CUPTI_SUCCESS) return;
  if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES) {
    throw Unavailable(
        "the driver keeps them for administrators. Run as root, with --cap-add=SYS_ADMIN in a container, or "
        "load the nvidia module with NVreg_RestrictProfilingToAdminUsers=0");
  }
  if (result == CUPTI_ERROR_HARDWARE_BUSY)
    throw Unavailable("another program is using them. Stop any profiler, or run `dcgmi profile --pause`");
  const char* text = nullptr;
  const bool is_known = ASSAY_REQUIRE(library(), cuptiGetResultString)(result, &text) == CUPTI_SUCCESS;
  throw Unavailable(formatted("{} failed with {}. A profiler, DCGM, MPS or a virtual GPU can be the reason",
                              function, is_known ? text : "an unknown error"));
}

// Undoes a step when its scope ends. If that fails there is nothing more to try.
class Undo {
 public:
  explicit Undo(std::function<void()> action) : action_(std::move(action)) {}
  Undo(const Undo&) = delete;
  Undo& operator=(const Undo&) = delete;
  ~Undo() {
    try {
      if (action_) action_();
    } catch (...) {  // NOLINT(bugprone-empty-catch)
    }
  }
  void cancel() { action_ = nullptr; }

 private:
  std::function<void()> action_;
};

using Host = CUpti_Profiler_Host_Object*;
using Bytes = std::vector<std::uint8_t>;

// Which counters a chip is asked for, and in which passes.
struct Plan {
  std::vector<const char*> metrics;
  Bytes configuration;
};

// One metric that the chip lacks would spoil the whole configuration.
std::vector<const char*> metrics_of(Host host) {
  std::set<std::string> known;
  for (const auto type : {CUPTI_METRIC_TYPE_COUNTER, CUPTI_METRIC_TYPE_THROUGHPUT}) {
    const auto list =
        PROFILER_CALL(cuptiProfilerHostGetBaseMetrics, CUpti_Profiler_Host_GetBaseMetrics_Params,
                      p.pHostObject = host, p.metricType = type);
    known.insert(list.ppMetricNames, list.ppMetricNames + list.numMetrics);
  }
  std::vector<const char*> metrics;
  for (const char* metric : counter::all) {
    const std::string name = metric;
    if (known.count(name.substr(0, name.find('.'))) > 0) metrics.push_back(metric);
  }
  return metrics;
}

Plan plan_for(Host host) {
  Plan plan{metrics_of(host)};
  PROFILER_CALL(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params,
                p.pHostObject = host, p.ppMetricNames = plan.metrics.data(),
                p.numMetrics = plan.metrics.size());
  plan.configuration.resize(PROFILER_CALL(cuptiProfilerHostGetConfigImageSize,
                                          CUpti_Profiler_Host_GetConfigImageSize_Params, p.pHostObject = host)
                                .configImageSize);
  PROFILER_CALL(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params,
                p.pHostObject = host, p.configImageSize = plan.configuration.size(),
                p.pConfigImage = plan.configuration.data());
  return plan;
}

// Makes the passes, and returns what they gathered in CUPTI's own format.
Bytes collect(Plan& plan, std::size_t launches, const std::function<void()>& prepare,
              const std::function<void()>& call) {
  CUcontext context = nullptr;
  DRIVER_CALL(cuCtxGetCurrent, &context);
  Bytes data;
  auto* profiler = PROFILER_CALL(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable_Params, p.ctx = context)
                       .pRangeProfilerObject;
  const Undo disable([&] {
    PROFILER_CALL(cuptiRangeProfilerDisable, CUpti_RangeProfiler_Disable_Params,
                  p.pRangeProfilerObject = profiler);
  });
  data.resize(PROFILER_CALL(cuptiRangeProfilerGetCounterDataSize,
                            CUpti_RangeProfiler_GetCounterDataSize_Params, p.pRangeProfilerObject = profiler,
                            p.pMetricNames = plan.metrics.data(), p.numMetrics = plan.metrics.size(),
                            p.maxNumOfRanges = launches,
                            p.maxNumRangeTreeNodes = static_cast<std::uint32_t>(launches))
                  .counterDataSize);
  PROFILER_CALL(cuptiRangeProfilerCounterDataImageInitialize,
                CUpti_RangeProfiler_CounterDataImage_Initialize_Params, p.pRangeProfilerObject = profiler,
                p.counterDataSize = data.size(), p.pCounterData = data.data());
  // Each kernel is a range. CUPTI's own replay would save and restore all memory, and know of no reset.
  PROFILER_CALL(cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig_Params,
                p.pRangeProfilerObject = profiler, p.configSize = plan.configuration.size(),
                p.pConfig = plan.configuration.data(), p.counterDataImageSize = data.size(),
                p.pCounterDataImage = data.data(), p.range = CUPTI_AutoRange, p.replayMode = CUPTI_UserReplay,
                p.maxRangesPerPass = launches, p.numNestingLevels = 1, p.minNestingLevel = 1,
                p.targetNestingLevel = 1);
  const auto stop = [&] {
    return PROFILER_CALL(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop_Params,
                         p.pRangeProfilerObject = profiler)
               .isAllPassSubmitted != 0;
  };
  for (int pass = 0; pass < most_passes; ++pass) {
    prepare();
    PROFILER_CALL(cuptiRangeProfilerStart, CUpti_RangeProfiler_Start_Params,
                  p.pRangeProfilerObject = profiler);
    Undo stop_if_it_throws(stop);
    call();
    stop_if_it_throws.cancel();
    if (!stop()) continue;
    PROFILER_CALL(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData_Params,
                  p.pRangeProfilerObject = profiler);
    return data;
  }
  throw Unavailable(formatted("CUPTI had not finished after {} passes", most_passes));
}

std::vector<Params> evaluate(Host host, Plan& plan, const Bytes& data) {
  std::vector<Params> ranges(
      PROFILER_CALL(cuptiRangeProfilerGetCounterDataInfo, CUpti_RangeProfiler_GetCounterDataInfo_Params,
                    p.pCounterDataImage = data.data(), p.counterDataImageSize = data.size())
          .numTotalRanges);
  std::vector<double> values(plan.metrics.size());
  for (std::size_t range = 0; range < ranges.size(); ++range) {
    PROFILER_CALL(cuptiProfilerHostEvaluateToGpuValues, CUpti_Profiler_Host_EvaluateToGpuValues_Params,
                  p.pHostObject = host, p.pCounterDataImage = data.data(),
                  p.counterDataImageSize = data.size(), p.rangeIndex = range,
                  p.ppMetricNames = plan.metrics.data(), p.numMetrics = values.size(),
                  p.pMetricValues = values.data());
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (std::isfinite(values[i])) ranges[range].push_back({plan.metrics[i], values[i]});
    }
  }
  return ranges;
}

}  // namespace

std::vector<Params> read_counters(const DeviceInfo& device, std::size_t launches,
                                  const std::function<void()>& prepare, const std::function<void()>& call) {
  static std::mutex mutex;
  static std::map<std::string, Plan> plans;  // by chip, since one takes a tenth of a second to make
  const std::scoped_lock lock(mutex);
  // Launches cost the host more while the profiler is loaded, so it does not stay.
  PROFILER_CALL(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params, p.pPriv = nullptr);
  const Undo unload([] {
    PROFILER_CALL(cuptiProfilerDeInitialize, CUpti_Profiler_DeInitialize_Params, p.pPriv = nullptr);
  });
  const std::string chip =
      PROFILER_CALL(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params, p.deviceIndex = device.index)
          .pChipName;
  Host host = PROFILER_CALL(cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params,
                            p.profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, p.pChipName = chip.c_str())
                  .pHostObject;
  const Undo release([&] {
    PROFILER_CALL(cuptiProfilerHostDeinitialize, CUpti_Profiler_Host_Deinitialize_Params,
                  p.pHostObject = host);
  });
  if (plans.count(chip) == 0) plans.emplace(chip, plan_for(host));
  return evaluate(host, plans.at(chip), collect(plans.at(chip), launches, prepare, call));
}

}  // namespace assay::gpu

#include "gpu/cuda/cupti_recorder.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstring>
#include <mutex>
#include <thread>
#include <utility>

#include "base/text.hpp"
#include "gpu/cuda/cupti.hpp"
#include "gpu/runtime/kernels.hpp"

namespace assay::gpu {
namespace {

using namespace std::chrono_literals;

constexpr std::array<CUpti_ActivityKind, 4> device_kinds = {
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
    CUPTI_ACTIVITY_KIND_MEMSET};
constexpr std::array<CUpti_ActivityKind, 2> host_kinds = {CUPTI_ACTIVITY_KIND_DRIVER,
                                                          CUPTI_ACTIVITY_KIND_RUNTIME};

constexpr const char* in_use = "a profiler is using the trace";

#if CUDART_VERSION >= 12000
using KernelRecord = CUpti_ActivityKernel9;
#else
using KernelRecord = CUpti_ActivityKernel8;
#endif

struct Cupti {
  os::Library library = open_cupti();
  decltype(cuptiGetVersion)* get_version = ASSAY_REQUIRE(library, cuptiGetVersion);
  decltype(cuptiGetResultString)* result_string = ASSAY_REQUIRE(library, cuptiGetResultString);
  decltype(cuptiSubscribe)* subscribe = ASSAY_REQUIRE(library, cuptiSubscribe);
  decltype(cuptiUnsubscribe)* unsubscribe = ASSAY_REQUIRE(library, cuptiUnsubscribe);
  decltype(cuptiActivityRegisterCallbacks)* set_buffers =
      ASSAY_REQUIRE(library, cuptiActivityRegisterCallbacks);
  decltype(cuptiActivityRegisterTimestampCallback)* set_clock =
      ASSAY_REQUIRE(library, cuptiActivityRegisterTimestampCallback);
  decltype(cuptiActivityEnable)* enable = ASSAY_REQUIRE(library, cuptiActivityEnable);
  decltype(cuptiActivityDisable)* disable = ASSAY_REQUIRE(library, cuptiActivityDisable);
  decltype(cuptiActivityFlushAll)* flush = ASSAY_REQUIRE(library, cuptiActivityFlushAll);
  decltype(cuptiActivityGetNextRecord)* next_record = ASSAY_REQUIRE(library, cuptiActivityGetNextRecord);
  decltype(cuptiActivityGetNumDroppedRecords)* dropped =
      ASSAY_REQUIRE(library, cuptiActivityGetNumDroppedRecords);
  decltype(cuptiEnableDomain)* enable_callbacks = ASSAY_REQUIRE(library, cuptiEnableDomain);
  decltype(cuptiEnableCallback)* enable_callback = ASSAY_REQUIRE(library, cuptiEnableCallback);
  decltype(cuptiGetCallbackName)* name_of = ASSAY_REQUIRE(library, cuptiGetCallbackName);

  // CUPTI's own thread delivers buffers too.
  std::mutex mutex;
  std::vector<Recorded> delivered;
  // CUPTI cannot give its callbacks back, so between our traces they can get another client's records.
  std::atomic<bool> is_claimed{false};
  // What the records of the host's calls have shown.
  std::atomic<bool> has_seen_a_launch{false};
  std::atomic<bool> has_seen_a_wait{false};
  std::recursive_timed_mutex gate;  // other threads wait for it before they enter the driver

  void check(CUptiResult result) const {
    if (result == CUPTI_SUCCESS) return;
    const char* text = nullptr;
    throw Unavailable(formatted("the trace failed with {}",
                                result_string(result, &text) == CUPTI_SUCCESS ? text : "an unknown error"));
  }
};

// Never destroyed: CUPTI may call back while the process exits.
Cupti& cupti() {
  static auto& loaded = *new Cupti();
  return loaded;
}

template <class Activity>
Recorded operation_from(const CUpti_Activity* record) {
  const auto& activity = *reinterpret_cast<const Activity*>(record);
  return {{activity.correlationId, activity.start, activity.end, false, std::nullopt, false,
           activity.deviceId, activity.streamId}};
}

bool name_has(CUpti_CallbackDomain domain, CUpti_CallbackId function, const char* word) {
  const char* name = nullptr;
  return cupti().name_of(domain, function, &name) == CUPTI_SUCCESS && name != nullptr &&
         std::strstr(name, word) != nullptr;
}

// No record shows a prefetch on the device, so the host's call stands in for it.
Recorded prefetch_of(std::uint32_t correlation, std::uint64_t nanoseconds) {
  Recorded prefetch;
  prefetch.operation.issue_order = correlation;
  prefetch.operation.prefetch_microseconds = static_cast<double>(nanoseconds) / 1e3;
  return prefetch;
}

std::optional<Recorded> decode_call(const CUpti_Activity* record, CUpti_CallbackDomain domain) {
  const auto& call = *reinterpret_cast<const CUpti_ActivityAPI*>(record);
  const auto is = [&](const char* word) { return name_has(domain, call.cbid, word); };
  if (is("Launch") || is("Memcpy") || is("Memset")) cupti().has_seen_a_launch = true;
  if (is("DeviceSynchronize")) cupti().has_seen_a_wait = true;
  if (!is("Prefetch") || call.end <= call.start) return std::nullopt;
  return prefetch_of(call.correlationId, call.end - call.start);
}

// Later versions of each record only add fields at its end, so an old layout reads them all.
std::optional<Recorded> decode(const CUpti_Activity* record) {
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) return operation_from<CUpti_ActivityMemcpy>(record);
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2) return operation_from<CUpti_ActivityMemcpyPtoP>(record);
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) return operation_from<CUpti_ActivityMemset>(record);
  if (record->kind == CUPTI_ACTIVITY_KIND_DRIVER) return decode_call(record, CUPTI_CB_DOMAIN_DRIVER_API);
  if (record->kind == CUPTI_ACTIVITY_KIND_RUNTIME) return decode_call(record, CUPTI_CB_DOMAIN_RUNTIME_API);
  if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) return std::nullopt;

  const auto& launch = *reinterpret_cast<const KernelRecord*>(record);
  Operation operation = operation_from<KernelRecord>(record).operation;
  Kernel& kernel = operation.kernel.emplace();
  kernel.name = launch.name != nullptr ? launch.name : "";
  kernel.grid = {launch.gridX, launch.gridY, launch.gridZ};
  kernel.block = {launch.blockX, launch.blockY, launch.blockZ};
  kernel.registers = launch.registersPerThread;
  kernel.shared_bytes = launch.staticSharedMemory + launch.dynamicSharedMemory;
  operation.is_in_graph = launch.graphId != 0;
  operation.is_mark = kernel.name == mark_kernel_name;
  operation.is_engines = kernel.name.rfind(engine_kernel_prefix, 0) == 0;
  return Recorded{operation, launch.localMemoryTotal_v2};
}

void CUPTIAPI provide_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *size = std::size_t{256} << 10U;
  // Another client may have told CUPTI that buffers come zeroed. `new` gives the 8-byte alignment that it
  // needs. If there is no memory, CUPTI counts the records as dropped.
  *buffer = new (std::nothrow) std::uint8_t[*size]();
  *most_records = 0;
}

void CUPTIAPI receive_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                             std::size_t /*size*/, std::size_t valid_size) {
  const std::scoped_lock lock(cupti().mutex);
  CUpti_Activity* record = nullptr;
  while (valid_size > 0 && cupti().is_claimed) {
    const CUptiResult result = cupti().next_record(buffer, valid_size, &record);
    if (result == CUPTI_ERROR_INVALID_KIND)
      cupti().delivered.emplace_back();  // unfinished, so it has no times
    if (result != CUPTI_SUCCESS) break;
    if (auto decoded = decode(record)) cupti().delivered.push_back(std::move(*decoded));
  }
  delete[] buffer;
}

// CUPTI scales GPU times to the clock that was registered last. PyTorch leaves one behind that counts CPU
// cycles. Ours is steady, and starts at the date, which a later client that registers none expects.
std::uint64_t CUPTIAPI nanoseconds() {
  using std::chrono::steady_clock;
  static const auto origin =
      std::chrono::system_clock::now().time_since_epoch() - steady_clock::now().time_since_epoch();
  return std::chrono::nanoseconds(origin + steady_clock::now().time_since_epoch()).count();
}

void CUPTIAPI on_driver_call(void* /*data*/, CUpti_CallbackDomain domain, CUpti_CallbackId function,
                             const void* details) {
  const auto& call = *static_cast<const CUpti_CallbackData*>(details);
  if (call.callbackSite == CUPTI_API_ENTER) {
    // The wait has a limit, since the work that the gate's keeper waits for may need this call.
    const std::unique_lock passage(cupti().gate, 1s);
    *call.correlationData = nanoseconds();
  } else if (name_has(domain, function, "Prefetch")) {
    const std::scoped_lock lock(cupti().mutex);
    cupti().delivered.push_back(prefetch_of(call.correlationId, nanoseconds() - *call.correlationData));
  }
}

// Lets the launches that other threads have begun come to an end. One can be blocked until the device is
// idle. The caller meets an error of the device in its next call.
void let_launches_finish(std::chrono::microseconds patience) {
  static_cast<void>(cudaDeviceSynchronize());
  const auto end = std::chrono::steady_clock::now() + patience;
  while (std::chrono::steady_clock::now() < end) std::this_thread::yield();
  static_cast<void>(cudaDeviceSynchronize());
}

// CUPTI crashes if the device's kinds are switched while another thread is in a launch. It also crashes later
// if it has seen a thread enter a call and not leave it, which the host's kinds prevent. So those must be on,
// and may be switched off once this has returned.
template <class Switch>
void between_launches(CUpti_SubscriberHandle subscriber, Switch action) {
  {
    const std::scoped_lock closed(cupti().gate);
    if (subscriber != nullptr) cupti().enable_callbacks(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
    let_launches_finish(100us);
    action();
  }
  let_launches_finish(100us);
  if (subscriber != nullptr) cupti().enable_callbacks(0, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
}

// Without the gate, the trace may start only if no other thread is launching, not even one that cannot be
// paused. Even our own waits fail to arrive if another thread is writing to the buffer.
void require_that_nobody_launches() {
  cupti().has_seen_a_launch = cupti().has_seen_a_wait = false;
  let_launches_finish(2ms);
  cupti().check(cupti().flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
  if (cupti().has_seen_a_launch || !cupti().has_seen_a_wait)
    throw Unavailable("another thread is using the GPU, and a profiler has run");
}

// PyTorch stays subscribed after its profiler has stopped, so a subscriber proves nothing. CUPTI has no way
// to ask what is enabled, but it refuses to trace kernels serially while anyone traces them concurrently.
void require_that_nobody_traces() {
  const CUptiResult result = cupti().enable(CUPTI_ACTIVITY_KIND_KERNEL);
  if (result == CUPTI_ERROR_NOT_COMPATIBLE) throw Unavailable(in_use);
  cupti().check(result);
  cupti().check(cupti().disable(CUPTI_ACTIVITY_KIND_KERNEL));
}

}  // namespace

// It subscribes if nobody else has, so that a tracer that starts later is refused.
CuptiRecorder::CuptiRecorder(PauseThreads pause) : pause_(std::move(pause)) {
  std::uint32_t version = 0;
  cupti().check(cupti().get_version(&version));
  constexpr std::uint32_t version_of_cuda_11_8 = 18;
  if (version < version_of_cuda_11_8)
    throw Unavailable(formatted("CUPTI's interface {} is too old", version));
  CUpti_SubscriberHandle subscriber = nullptr;
  const CUptiResult result = cupti().subscribe(&subscriber, on_driver_call, nullptr);
  if (result != CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    cupti().check(result);
    subscriber_.reset(subscriber);
  }
  const auto paused = pause_unless_subscribed();
  require_that_nobody_traces();
  // Buffers that an earlier tracer lent must go back to it, before the callbacks become ours.
  if (!subscriber_) cupti().flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  try {
    start();
  } catch (...) {
    stop();
    throw;
  }
}

CuptiRecorder::~CuptiRecorder() { stop(); }

void CuptiRecorder::Unsubscribe::operator()(CUpti_SubscriberHandle subscriber) const {
  cupti().unsubscribe(subscriber);
}

// The pause stands in for the gate, which only the subscriber has.
std::shared_ptr<void> CuptiRecorder::pause_unless_subscribed() {
  if (subscriber_) return nullptr;
  let_launches_finish(0us);  // a host function on a stream may need the interpreter
  std::shared_ptr<void> paused = pause_();
  let_launches_finish(2ms);
  return paused;
}

void CuptiRecorder::start() {
  cupti().is_claimed = true;
  cupti().check(cupti().set_clock(nanoseconds));
  cupti().check(cupti().set_buffers(provide_buffer, receive_buffer));
  for (const auto kind : host_kinds) cupti().check(cupti().enable(kind));
  if (!subscriber_) require_that_nobody_launches();
  between_launches(subscriber_.get(), [] {
    for (const auto kind : device_kinds) cupti().check(cupti().enable(kind));
  });
  if (!subscriber_) return;
  // The subscriber can hear of prefetches alone, which spares the host a record of every call.
  for (const auto kind : host_kinds) cupti().check(cupti().disable(kind));
  for (CUpti_CallbackId function = 1; function < CUPTI_DRIVER_TRACE_CBID_SIZE; ++function) {
    if (name_has(CUPTI_CB_DOMAIN_DRIVER_API, function, "Prefetch"))
      cupti().check(cupti().enable_callback(1, subscriber_.get(), CUPTI_CB_DOMAIN_DRIVER_API, function));
  }
}

// NOLINTNEXTLINE(bugprone-exception-escape): the constructor has loaded CUPTI
void CuptiRecorder::stop() noexcept {
  const auto paused = pause_unless_subscribed();
  cupti().is_claimed = false;
  for (const auto kind : host_kinds) cupti().enable(kind);
  between_launches(subscriber_.get(), [] {
    for (const auto kind : device_kinds) cupti().disable(kind);
  });
  for (const auto kind : host_kinds) cupti().disable(kind);
  cupti().flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  const std::scoped_lock lock(cupti().mutex);
  cupti().delivered.clear();
}

// Threads share one buffer before CUDA 13, and after PyTorch's profiler has run. A flush then passes over it
// if another thread is writing to it.
// NOLINTNEXTLINE(readability-convert-member-functions-to-static): only the holder of CUPTI may ask
std::vector<Recorded> CuptiRecorder::take(std::size_t marks) {
  const auto is_mark = [](const Recorded& recorded) { return recorded.operation.is_mark; };
  for (int tries_left = 50;; --tries_left) {
    cupti().check(cupti().flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    std::size_t dropped = 0;
    cupti().check(cupti().dropped(nullptr, 0, &dropped));
    {
      const std::scoped_lock lock(cupti().mutex);
      std::vector<Recorded>& delivered = cupti().delivered;
      // Any of a call's records may be among them. With no marks either, the caller sees that the trace is
      // lost.
      if (dropped > 0) delivered.assign(1, {});
      const auto arrived =
          static_cast<std::size_t>(std::count_if(delivered.begin(), delivered.end(), is_mark));
      if (arrived >= marks || dropped > 0 || tries_left == 0) return std::exchange(delivered, {});
    }
    std::this_thread::sleep_for(100us);
  }
}

}  // namespace assay::gpu
